#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "rows/plan/plan.h"
#include "sql/dialect.h"
#include "sql/repair_target.h"

namespace lockstep::inline rows {

// What would make one key's row in the target equal the source's.
struct RowRepair {
  Write write = Write::update;
  std::string key;  // Encoded identity key.

  // Packed, as they were read for the repair. Empty for a side without the row, and on both sides
  // where it is not known what should be written.
  Both<std::string> rows;
  std::string target_key;       // Packed, as the target holds it or will.
  std::vector<size_t> columns;  // Those of the plan that are written.

  // Without a semicolon. It touches one row at most, and an update or delete touches none once the
  // old values are gone or another row refers to them.
  std::string sql;

  // Which of the target's references have a row that refers to this one now.
  std::vector<size_t> referrers;

  // Why the row is left as it is, in words that follow "left out as". Empty if it is to be written.
  std::string withheld;

  bool is_pending() const { return withheld.empty(); }
};

// The repair of one pair of tables. It outlives the snapshots in which it was planned.
struct TableRepair {
  std::string mapping;
  std::unique_ptr<const Both<Table>> tables;
  Plan plan;  // Points into `tables`.
  const Dialect* dialect = nullptr;
  RepairTarget target;
  std::vector<RowRepair> rows;

  uint64_t converged = 0;  // Rows that agree by now.
  uint64_t kept = 0;       // Rows that only the target has, where deletes are not allowed.

  const Table& table() const { return (*tables)[target_side]; }
  const Column& column(size_t index) const { return *plan.columns[index].columns[target_side]; }

  // Where the plan has these columns of the target. Nothing unless it has them all.
  std::optional<std::vector<size_t>> places_of(const std::vector<std::string>& names) const;

  // Whether writing the row could take away values that the reference's children hold.
  bool endangers(const RowRepair& row, const Reference& reference) const;
};

}  // namespace lockstep::inline rows
