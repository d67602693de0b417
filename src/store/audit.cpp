#include "store/audit.h"

#include "base/utf8.h"

namespace lockstep::inline store {

void append_audit(Store& store, const AuditEntry& entry) {
  store.query(
      "INSERT INTO lockstep_audit (happened_at, actor, action, subject, detail) VALUES ($1, $2, "
      "$3, $4, $5)",
      {now_in_milliseconds(), entry.actor, entry.action, printable(entry.subject),
       printable(entry.detail)});
}

std::vector<AuditEntry> read_audit(Store& store, int64_t before, int64_t limit) {
  std::vector<AuditEntry> entries;
  for (const Record& row :
       store.query("SELECT id, happened_at, actor, action, subject, detail FROM lockstep_audit "
                   "WHERE id < $1 ORDER BY id DESC LIMIT $2",
                   {before, limit})) {
    entries.push_back(
        {row.integer(0), row.integer(1), row.text(2), row.text(3), row.text(4), row.text(5)});
  }
  return entries;
}

}  // namespace lockstep::inline store
