#include "store/announcements.h"

namespace lockstep::inline store {
namespace {

// {0} has the verdicts, whose ids rise in the order of saving.
constexpr const char* kPending = R"(
SELECT due.mapping, result.run_id, result.id, result.verdict, due.previous
FROM (SELECT told.mapping, told.verdict AS previous,
             (SELECT min(id) FROM {0} later
              WHERE later.mapping = told.mapping AND later.id > told.result_id
                AND later.verdict <> told.verdict) AS id
      FROM lockstep_announcements told
      UNION ALL
      SELECT mapping, '', max(id) FROM {0} untold
      WHERE mapping NOT IN (SELECT mapping FROM lockstep_announcements) AND verdict IS NOT NULL
      GROUP BY mapping) due
JOIN {0} result ON result.id = due.id
ORDER BY result.run_id, due.mapping)";

constexpr const char* kGates =
    "(SELECT '' AS mapping, id, id AS run_id, gate AS verdict FROM lockstep_runs)";

}  // namespace

std::vector<Announcement> pending_announcements(Store& store) {
  std::vector<Announcement> pending;
  for (const char* verdicts : {"lockstep_results", kGates}) {
    for (const Record& row : store.query(fmt::format(kPending, verdicts))) {
      pending.push_back({row.text(0), row.integer(1), row.integer(2), row.text(3), row.text(4)});
    }
  }
  return pending;
}

void mark_announced(Store& store, const Announcement& announcement) {
  store.query(
      "INSERT INTO lockstep_announcements (mapping, run_id, result_id, verdict) VALUES ($1, $2, "
      "$3, $4) ON CONFLICT (mapping) DO UPDATE SET run_id = $2, result_id = $3, verdict = $4",
      {announcement.mapping, announcement.run, announcement.result, announcement.verdict});
}

}  // namespace lockstep::inline store
