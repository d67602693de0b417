#include "rows/repair/table_repair.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep::inline rows {
namespace {

// MySQL and SQLite keep a foreign key's columns in the letter case in which it named them.
bool is_named(const Column& column, const std::string& name) {
  return equal_ignoring_case(column.name, name);
}

}  // namespace

std::optional<std::vector<size_t>> TableRepair::places_of(
    const std::vector<std::string>& names) const {
  std::vector<size_t> places;
  for (const std::string& name : names) {
    const auto found = std::ranges::find_if(plan.columns, [&](const PlannedColumn& planned) {
      return is_named(*planned.columns[target_side], name) &&
             planned.columns[target_side]->expression.empty();
    });
    if (found == plan.columns.end()) {
      return std::nullopt;
    }
    places.push_back(static_cast<size_t>(found - plan.columns.begin()));
  }
  return places.empty() ? std::nullopt : std::optional(places);
}

// Any update may change a generated column, or fire a trigger that sets one which is not read back.
bool TableRepair::endangers(const RowRepair& row, const Reference& reference) const {
  if (row.write != Write::update) {
    return row.write == Write::remove;
  }
  const auto is_written = [&](const std::string& name) {
    return std::ranges::any_of(row.columns, [&](size_t i) { return is_named(column(i), name); }) ||
           std::ranges::any_of(table().columns, [&](const Column& each) {
             return each.generated && is_named(each, name);
           });
  };
  return std::ranges::any_of(reference.parent_columns, is_written) ||
         std::ranges::any_of(target.partition_key, is_written) ||
         (target.has_before_triggers && reference.may_act_on_update &&
          !places_of(reference.parent_columns));
}

}  // namespace lockstep::inline rows
