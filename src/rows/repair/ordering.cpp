#include "rows/repair/ordering.h"

#include <algorithm>
#include <unordered_map>

#include "rows/repair/foreign_keys.h"

namespace lockstep::inline rows {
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

// Some of the pending rows, table by table.
struct Rows {
  std::vector<RowRepair*> all;
  std::vector<std::vector<size_t>> places;  // Of each table's rows.
};

Rows pending_rows(std::span<TableRepair> tables, std::initializer_list<Write> writes) {
  Rows rows{.places = std::vector<std::vector<size_t>>(tables.size())};
  for (const size_t table : order_tables(tables)) {
    for (const Write write : writes) {
      for (RowRepair& row : tables[table].rows) {
        if (row.is_pending() && row.write == write) {
          rows.places[table].push_back(rows.all.size());
          rows.all.push_back(&row);
        }
      }
    }
  }
  return rows;
}

// The places of the table's rows that children can refer to on `side`, by those values.
std::unordered_map<std::string, size_t> referable(const Rows& rows, size_t table,
                                                  const std::vector<size_t>& columns, Side side) {
  std::unordered_map<std::string, size_t> places;
  for (const size_t place : rows.places[table]) {
    const auto values = linking_values(*rows.all[place], side, columns);
    if (values && (side == target_side || writes_any(*rows.all[place], columns))) {
      places.emplace(*values, place);
    }
  }
  return places;
}

// The pending rows of these kinds, each after those that it refers to on `side`. Rows decide, since
// tables may refer to each other where their rows form no circle.
std::vector<RowRepair*> order_rows(std::span<TableRepair> tables,
                                   std::initializer_list<Write> writes, Side side) {
  const TableIndex index(tables);
  const Rows rows = pending_rows(tables, writes);
  std::vector<std::vector<size_t>> parents(rows.all.size());
  for (size_t table = 0; table < tables.size(); ++table) {
    for (const Reference& reference : tables[table].target.references) {
      const auto parent_columns = tables[table].places_of(reference.parent_columns);
      for (const size_t child : index.places_of(reference.child)) {
        const auto child_columns = tables[child].places_of(reference.child_columns);
        if (!parent_columns || !child_columns) {
          continue;
        }
        const auto places = referable(rows, table, *parent_columns, side);
        for (const size_t place : rows.places[child]) {
          const auto values = linking_values(*rows.all[place], side, *child_columns);
          if (const auto parent = places.find(values.value_or("")); parent != places.end()) {
            parents[place].push_back(parent->second);
          }
        }
      }
    }
  }
  std::vector<RowRepair*> ordered;
  for (const size_t place : parents_first(parents)) {
    ordered.push_back(rows.all[place]);
  }
  return ordered;
}

}  // namespace

// A delete goes first, since its row may block an insert under a unique index. That of a row which
// others refer to goes last, children before parents, once they have let go of it.
std::vector<RowRepair*> order_repairs(std::span<TableRepair> tables) {
  std::vector<RowRepair*> rows;
  std::vector<RowRepair*> last;
  for (RowRepair* row : order_rows(tables, {Write::remove}, target_side)) {
    (row->referrers.empty() ? rows : last).push_back(row);
  }
  std::ranges::copy(order_rows(tables, {Write::update, Write::insert}, source_side),
                    std::back_inserter(rows));
  rows.insert(rows.end(), last.rbegin(), last.rend());
  return rows;
}

}  // namespace lockstep::inline rows
