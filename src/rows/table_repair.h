#pragma once

#include <string>
#include <vector>

#include "engines/repair_target.h"
#include "rows/difference.h"
#include "rows/snapshots.h"

namespace lockstep {

// Statements, without semicolons, that give the target's rows the source's live values. Each
// touches one row at most; an update or delete touches none once the old values are gone.
struct TableRepair {
  TableName table;
  RepairTarget target;
  std::vector<std::string> deletes;
  std::vector<std::string> updates;
  std::vector<std::string> inserts;

  uint64_t converged = 0;   // They agree by now.
  uint64_t unsure = 0;      // They were unsettled, or differ in another way than they did.
  uint64_t unwritable = 0;  // They have stray bytes that the target cannot hold.
  bool writes_sensitive = false;
  bool is_transactional = true;
};

// Covers those of `open` that still differ as they did.
TableRepair plan_repair(Snapshots& snapshots, const DifferenceSource& open);

// All statements, in an order that foreign keys and unique indexes allow wherever one order can.
std::vector<std::string> order_repairs(std::vector<TableRepair> repairs);

}  // namespace lockstep
