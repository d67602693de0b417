#include "rows/repair/table_repair.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep {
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
      return is_named(*planned.columns[target_side], name);
    });
    if (found == plan.columns.end()) {
      return std::nullopt;
    }
    places.push_back(static_cast<size_t>(found - plan.columns.begin()));
  }
  return places.empty() ? std::nullopt : std::optional(places);
}

// Any update may change a generated column.
bool TableRepair::endangers(const RowRepair& row, const Reference& reference) const {
  if (row.write != Write::update) {
    return row.write == Write::remove;
  }
  return std::ranges::any_of(reference.parent_columns, [&](const std::string& name) {
    return std::ranges::any_of(row.columns, [&](size_t i) { return is_named(column(i), name); }) ||
           std::ranges::any_of(table().columns, [&](const Column& each) {
             return each.generated && is_named(each, name);
           });
  });
}

}  // namespace lockstep
