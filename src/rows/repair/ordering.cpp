#include "rows/repair/ordering.h"

#include <algorithm>
#include <unordered_map>

#include "rows/repair/foreign_keys.h"

namespace lockstep {
namespace {

// Each place after its parents, and otherwise in its own order. A cycle is cut where it closes.
std::vector<size_t> parents_first(const std::vector<std::vector<size_t>>& parents) {
  std::vector<size_t> order;
  std::vector<bool> seen(parents.size());
  std::vector<std::pair<size_t, size_t>> path;  // A place, and how many of its parents are done.
  const auto visit = [&](size_t place) {
    if (!seen[place]) {
      seen[place] = true;
      path.emplace_back(place, 0);
    }
  };
  for (size_t start = 0; start < parents.size(); ++start) {
    for (visit(start); !path.empty();) {
      if (auto& [place, done] = path.back(); done < parents[place].size()) {
        visit(parents[place][done++]);
      } else {
        order.push_back(place);
        path.pop_back();
      }
    }
  }
  return order;
}

std::vector<size_t> order_tables(std::span<const TableRepair> tables) {
  const TableIndex index(tables);
  std::vector<std::vector<size_t>> parents(tables.size());
  for (size_t parent = 0; parent < tables.size(); ++parent) {
    for (const Reference& reference : tables[parent].target.references) {
      for (const size_t child : index.places_of(reference.child)) {
        parents[child].push_back(parent);
      }
    }
  }
  return parents_first(parents);
}

// For each of the rows, those among them that it refers to, as `side` has them.
void add_parent_rows(const TableRepair& table, const Reference& reference,
                     const std::vector<RowRepair*>& rows, Side side,
                     std::vector<std::vector<size_t>>& parents) {
  const auto parent_columns = table.places_of(reference.parent_columns);
  const auto child_columns = table.places_of(reference.child_columns);
  if (!parent_columns || !child_columns) {
    return;
  }
  std::unordered_map<std::string, size_t> places;
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto values = linking_values(*rows[i], side, *parent_columns);
    if (values && (side == target_side || writes_any(*rows[i], *parent_columns))) {
      places.emplace(*values, i);
    }
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    const auto parent = places.find(linking_values(*rows[i], side, *child_columns).value_or(""));
    if (parent != places.end()) {
      parents[i].push_back(parent->second);
    }
  }
}

// The pending rows of these kinds, each after those of its own table that it refers to on `side`.
std::vector<RowRepair*> order_rows(TableRepair& table, std::initializer_list<Write> writes,
                                   Side side) {
  std::vector<RowRepair*> rows;
  for (const Write write : writes) {
    for (RowRepair& row : table.rows) {
      if (row.is_pending() && row.write == write) {
        rows.push_back(&row);
      }
    }
  }
  std::vector<std::vector<size_t>> parents(rows.size());
  for (const Reference& reference : table.target.references) {
    if (reference.child == table.table().relation.name) {
      add_parent_rows(table, reference, rows, side, parents);
    }
  }
  std::vector<RowRepair*> ordered;
  for (const size_t place : parents_first(parents)) {
    ordered.push_back(rows[place]);
  }
  return ordered;
}

}  // namespace

// A delete goes first, since its row may block an insert under a unique index. That of a row which
// others refer to goes last, children before parents, once they have let go of it.
std::vector<RowRepair*> order_repairs(std::span<TableRepair> tables) {
  std::vector<RowRepair*> rows;
  std::vector<RowRepair*> last;
  for (const size_t place : order_tables(tables)) {
    for (RowRepair* row : order_rows(tables[place], {Write::remove}, target_side)) {
      (row->referrers.empty() ? rows : last).push_back(row);
    }
    std::ranges::copy(order_rows(tables[place], {Write::update, Write::insert}, source_side),
                      std::back_inserter(rows));
  }
  rows.insert(rows.end(), last.rbegin(), last.rend());
  return rows;
}

}  // namespace lockstep
