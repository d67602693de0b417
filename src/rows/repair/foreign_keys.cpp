#include "rows/repair/foreign_keys.h"

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

// Children change after their parent's updates and before its deletes, so they can only free a row
// that is to be deleted.
void withhold_referred(std::span<TableRepair> tables, const TableIndex& index) {
  std::vector<bool> may_let_go;
  for (const TableRepair& table : tables) {
    may_let_go.push_back(std::ranges::any_of(table.rows, [](const RowRepair& row) {
      return row.is_pending() && row.write != Write::insert;
    }));
  }
  for (TableRepair& table : tables) {
    for (RowRepair& row : table.rows) {
      for (const size_t referrer : row.referrers) {
        const TableName& child = table.target.references[referrer].child;
        const bool may_be_freed =
            row.write == Write::remove &&
            std::ranges::any_of(index.places_of(child), [&](size_t i) { return may_let_go[i]; });
        if (row.is_pending() && !may_be_freed) {
          row.withheld = still_referred_to(child);
        }
      }
    }
  }
}

// A foreign key between two tables of the repair, with the writes that would use it.
struct Link {
  std::vector<size_t> parent_columns;
  size_t child_table;
  std::unordered_multimap<std::string, RowRepair*> children;
};

std::vector<Link> links_from(const TableRepair& parent, std::span<TableRepair> tables,
                             const TableIndex& index) {
  std::vector<Link> links;
  for (const Reference& reference : parent.target.references) {
    const auto parent_columns = parent.places_of(reference.parent_columns);
    for (const size_t child : index.places_of(reference.child)) {
      const auto child_columns = tables[child].places_of(reference.child_columns);
      if (!parent_columns || !child_columns) {
        continue;
      }
      Link& link = links.emplace_back(Link{*parent_columns, child});
      for (RowRepair& row : tables[child].rows) {
        const auto values = linking_values(row, source_side, *child_columns);
        if (values && writes_any(row, *child_columns)) {
          link.children.emplace(*values, &row);
        }
      }
    }
  }
  return links;
}

void withhold_orphans(std::span<TableRepair> tables, const TableIndex& index) {
  std::vector<std::pair<size_t, const RowRepair*>> parents;
  for (size_t i = 0; i < tables.size(); ++i) {
    for (const RowRepair& row : tables[i].rows) {
      if (!row.is_pending()) {
        parents.emplace_back(i, &row);
      }
    }
  }
  std::map<size_t, std::vector<Link>> links;
  while (!parents.empty()) {
    const auto [table, parent] = parents.back();
    parents.pop_back();
    if (!links.contains(table)) {
      links[table] = links_from(tables[table], tables, index);
    }
    for (const Link& link : links[table]) {
      const auto values = linking_values(*parent, source_side, link.parent_columns);
      if (!values || !writes_any(*parent, link.parent_columns)) {
        continue;
      }
      for (auto [child, end] = link.children.equal_range(*values); child != end; ++child) {
        if (child->second->is_pending()) {
          child->second->withheld =
              fmt::format("they would refer to rows of '{}' that are left out",
                          tables[table].table().relation.name.name);
          parents.emplace_back(link.child_table, child->second);
        }
      }
    }
  }
}

}  // namespace

TableIndex::TableIndex(std::span<const TableRepair> tables) {
  for (const TableRepair& table : tables) {
    const TableName& name = table.table().relation.name;
    places_.emplace(std::pair(name.schema, name.name), places_.size());
  }
}

std::vector<size_t> TableIndex::places_of(const TableName& name) const {
  std::vector<size_t> places;
  for (auto [entry, end] = places_.equal_range({name.schema, name.name}); entry != end; ++entry) {
    places.push_back(entry->second);
  }
  return places;
}

std::optional<std::string> linking_values(const RowRepair& row, Side side,
                                          const std::vector<size_t>& columns) {
  const std::vector<Value> values = unpack(row.rows[side]);
  std::string text;
  for (const size_t column : columns) {
    if (values.empty() || values[column].is_null()) {
      return std::nullopt;
    }
    text += enclose(to_text(values[column]), '"') + ',';
  }
  return text;
}

bool writes_any(const RowRepair& row, const std::vector<size_t>& columns) {
  return std::ranges::find_first_of(row.columns, columns) != row.columns.end();
}

void withhold_for_foreign_keys(std::span<TableRepair> tables) {
  const TableIndex index(tables);
  withhold_referred(tables, index);
  withhold_orphans(tables, index);
}

std::string still_referred_to(const TableName& child) {
  return fmt::format("rows of '{}' refer to them, and could be changed or orphaned", child.name);
}

}  // namespace lockstep::inline rows
