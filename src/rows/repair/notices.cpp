#include "rows/repair/notices.h"

#include <algorithm>

#include "base/quantities.h"
#include "base/text.h"
#include "rows/native_value.h"
#include "rows/repair/foreign_keys.h"
#include "value/key.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

// One for each reason, in the order of the first keys.
void add_withheld(const TableRepair& repair, std::vector<Notice>& notices) {
  std::map<std::string_view, uint64_t> counts;
  std::vector<const RowRepair*> firsts;
  for (const RowRepair& row : repair.rows) {
    if (!row.is_pending() && counts[row.withheld]++ == 0) {
      firsts.push_back(&row);
    }
  }
  for (const RowRepair* first : firsts) {
    const uint64_t count = counts[first->withheld];
    const std::string key = decode_key(first->key);
    notices.push_back(
        {"NOT_REPAIRED", fmt::format("left out as {}: {} ({}{})", first->withheld,
                                     count_of(count, "row"), count > 1 ? "the first is " : "",
                                     key_text(repair.plan.key_names(), unpack(key)))});
  }
}

bool overtakes(const TableRepair& repair, const Sequence& sequence) {
  const auto column = repair.places_of({sequence.column});
  if (!column) {
    return false;
  }
  const size_t index = column->front();
  TargetValue convert(repair.plan.columns[index], index < repair.plan.key_size);
  return std::ranges::any_of(repair.rows, [&](const RowRepair& row) {
    if (!row.is_pending() || !writes_any(row, *column)) {
      return false;
    }
    const auto number = parse_integer(to_text(convert(unpack(row.rows[source_side])[index])));
    return number && (!sequence.next ||
                      (sequence.ascends ? *number >= *sequence.next : *number <= *sequence.next));
  });
}

}  // namespace

std::vector<Notice> notices_of(const TableRepair& repair) {
  std::vector<Notice> notices;
  if (repair.target.is_replica) {
    notices.push_back({"TARGET_IS_REPLICA",
                       "the target is a replica or read-only, and a write can collide with "
                       "replication; pause it first"});
  }
  if (repair.converged > 0) {
    notices.push_back({"ALREADY_RESOLVED",
                       "left out as they agree by now: " + count_of(repair.converged, "row")});
  }
  add_withheld(repair, notices);
  if (repair.kept > 0) {
    notices.push_back(
        {"DELETES_WITHHELD", "without --allow-delete the target keeps what only it has: " +
                                 count_of(repair.kept, "row")});
  }
  // The repair does not move a sequence itself: that cannot be rolled back, and one that several
  // writers share by steps or ranges would be spoilt.
  for (const Sequence& sequence : repair.target.sequences) {
    if (overtakes(repair, sequence)) {
      notices.push_back(
          {"SEQUENCE_BEHIND",
           fmt::format("the repair writes values of '{}' that the sequence {} {} yet to give, so a "
                       "later insert would collide; after the repair, run {}",
                       sequence.column, sequence.name, sequence.next ? "has" : "may have",
                       sequence.remedy)});
    }
  }
  for (Notice& notice : notices) {
    notice.message = repair.mapping + ": " + notice.message;
  }
  return notices;
}

}  // namespace lockstep::inline rows
