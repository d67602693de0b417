#include "rows/plan/compared_scope.h"

#include <algorithm>

#include "base/error.h"
#include "rows/plan/plan.h"
#include "value/hash.h"

namespace lockstep::inline rows {

ComparedScope compared_scope_of(const Plan& plan) {
  ComparedScope compared_scope{
      .addresses = {plan.tables[source_side]->address, plan.tables[target_side]->address}};
  std::string types;
  for (const PlannedColumn& column : plan.columns) {
    compared_scope.columns.push_back(column.name());
    types += column.columns[source_side]->type.name + '\n' +
             column.columns[target_side]->type.name + '\n';
  }
  compared_scope.types = format_hash(hash128(types));
  return compared_scope;
}

void confirm_scope(const Plan& plan, const ComparedScope& earlier) {
  const ComparedScope now = compared_scope_of(plan);
  for (const Side side : kSides) {
    if (now.addresses[side] != earlier.addresses[side]) {
      throw make_error("CONNECTION_CHANGED", "the {} was {}, but is now {}; start a new run",
                       to_string(side), earlier.addresses[side], now.addresses[side]);
    }
  }
  for (const std::string& column : earlier.columns) {
    if (std::ranges::find(now.columns, column) == now.columns.end()) {
      throw make_error("COLUMNS_CHANGED",
                       "the column '{}' was compared, but a side no longer has it; start a new run",
                       column);
    }
  }
}

}  // namespace lockstep::inline rows
