#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace lockstep::inline store {

// Who changed something or saw values. It never holds a value other than a key.
struct AuditEntry {
  int64_t id = 0;
  int64_t happened_at = 0;
  std::string actor;
  std::string action;  // Stable, such as "mapping.save".
  std::string subject;
  std::string detail;
};

// The store sets the id and the time.
void append_audit(Store& store, const AuditEntry& entry);

// Those with an id below `before`, the newest first.
std::vector<AuditEntry> read_audit(Store& store, int64_t before, int64_t limit);

}  // namespace lockstep::inline store
