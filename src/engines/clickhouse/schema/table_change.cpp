#include "engines/clickhouse/schema/table_change.h"

#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/schema/late_columns.h"
#include "engines/clickhouse/schema/syntax/canonical.h"

namespace lockstep::schema::clickhouse {
namespace {

std::vector<const Part*> only_in(const Relation& one, const Relation& other,
                                 std::string_view kind) {
  std::vector<const Part*> parts = one.all(kind);
  std::erase_if(parts, [&](const Part* part) { return other.find(kind, part->name) != nullptr; });
  return parts;
}

bool starts_with(const Texts& whole, const Texts& start) {
  return whole.size() >= start.size() && std::equal(start.begin(), start.end(), whole.begin());
}

bool is_fixed_setting(std::string_view name) {
  return name.starts_with("add_minmax_index_for_") ||
         is_listed(name,
                   "index_granularity index_granularity_bytes enable_mixed_granularity_parts "
                   "share_nested_offsets allow_tuple_element_aggregation table_disk disk");
}

std::string key_obstacle(const TableChange& change) {
  if (change.differs("engine") || change.differs("function")) {
    return "the engine";
  }
  if (change.differs("partition_by")) {
    return "the partition key";
  }
  if (change.differs("order_by") && change.appended_key_columns().empty() &&
      (change.differs("primary_key") ||
       !starts_with(sort_key(change.from.spec), sort_key(change.to.spec)))) {
    return "the sort key";
  }
  return change.differs("primary_key") ? "the primary key" : "";
}

std::string setting_obstacle(const TableChange& change) {
  Names names = change.settings.reset;
  for (const auto& [name, value] : change.settings.modified) {
    names.insert(name);
  }
  const auto fixed =
      change.from.is_merge_tree() ? std::ranges::find_if(names, is_fixed_setting) : names.begin();
  return fixed == names.end() ? "" : "the setting " + *fixed;
}

std::string key_column_obstacle(const TableChange& change) {
  const Names keys = key_columns(change.from);
  const Names partition = mentions(change.from.spec["partition_by"]);
  const Texts sorted_by = sort_key(change.from.spec);
  for (const auto& [name, attributes] : change.columns) {
    if (!keys.contains(name) || !attributes.contains(kType)) {
      continue;
    }
    const bool is_plain = std::ranges::count(sorted_by, sql_name(name)) > 0;
    if (!is_plain || partition.contains(name) ||
        !conversion_hazards(change.from.find(kColumn, name)->spec[kType],
                            change.to.find(kColumn, name)->spec[kType])
             .empty()) {
      return "the type of the key column " + shown_name(name);
    }
  }
  return "";
}

// The server has no REMOVE EPHEMERAL, and garbles the definition when given another default.
std::string ephemeral_obstacle(const TableChange& change) {
  for (const auto& [name, attributes] : change.columns) {
    if (attributes.contains("default") &&
        change.from.find(kColumn, name)->spec["default"].starts_with("EPHEMERAL")) {
      return "the EPHEMERAL column " + shown_name(name);
    }
  }
  return "";
}

std::string late_key_obstacle(const TableChange& change) {
  const Part* column = unwritable_column(change);
  return column == nullptr ? "" : "the default of the key column " + shown_name(column->name);
}

// Comments can be altered on any engine, columns on few, and the rest only on MergeTree.
std::string engine_obstacle(const TableChange& change) {
  const auto same = [&](const Part* left, const Part* right) {
    return left->name == right->name &&
           (left->kind == kColumn || canonical(*left) == canonical(*right));
  };
  const auto keeps = [&](std::string_view kind) {
    return std::ranges::equal(change.from.all(kind), change.to.all(kind), same);
  };
  const std::string engine = change.from.spec["engine"];
  const std::string table =
      " of a " + replace_all(engine.substr(0, engine.find('(')), "`", "") + " table";
  if (!keeps(kConstraint)) {
    return "the constraints" + table;
  }
  const bool only_comments = std::ranges::all_of(
      change.columns, [](const auto& entry) { return entry.second == Attributes{"comment"}; });
  if (is_listed(change.from.family(), "null distributed merge buffer") ||
      (only_comments && keeps(kColumn))) {
    return "";
  }
  return "the columns" + table;
}

bool alters_aliases(const Part& column, const TableChange& change) {
  return change.changes(column.name, kType) &&
         std::ranges::any_of(change.to.all(kColumn), [&](const Part* each) {
           return each->spec["default"].starts_with("ALIAS") &&
                  change.from.find(kColumn, each->name) != nullptr &&
                  mentions(each->spec["default"]).contains(column.name);
         });
}

}  // namespace

TableChange::TableChange(Relation from_table, Relation to_table, const Sides& sides)
    : from(std::move(from_table)),
      to(std::move(to_table)),
      before(canonical(from)),
      after(canonical(to)),
      settings(setting_changes(from, to, sides)) {
  for (const Part* column : from.all(kColumn)) {
    if (const Part* wanted = to.find(kColumn, column->name)) {
      if (Attributes changed = column_changes(*column, *wanted, sides); !changed.empty()) {
        columns.emplace(column->name, std::move(changed));
      }
    }
  }
}

bool TableChange::changes(const std::string& column, Attribute attribute) const {
  const auto found = columns.find(column);
  return found != columns.end() && found->second.contains(attribute);
}

std::vector<const Part*> TableChange::added(std::string_view kind) const {
  return only_in(to, from, kind);
}

std::vector<const Part*> TableChange::dropped(std::string_view kind) const {
  return only_in(from, to, kind);
}

// The rows stay sorted only if the new elements are the same in all of them.
Names TableChange::appended_key_columns() const {
  const Texts old_key = sort_key(from.spec);
  const Texts new_key = sort_key(to.spec);
  if (!starts_with(new_key, old_key) || differs("primary_key")) {
    return {};
  }
  Names appended;
  for (size_t i = old_key.size(); i < new_key.size(); ++i) {
    for (const std::string& name : mentions(new_key[i])) {
      const Part* column = to.find(kColumn, name);
      if (column == nullptr) {
        continue;
      }
      if (column->spec.has("default") || from.find(kColumn, name) != nullptr) {
        return {};
      }
      appended.insert(name);
    }
  }
  return appended;
}

std::string TableChange::obstacle() const {
  for (const auto find :
       {key_obstacle, setting_obstacle, ephemeral_obstacle,
        from.is_merge_tree() ? key_column_obstacle : engine_obstacle, late_key_obstacle}) {
    if (std::string found = find(*this); !found.empty()) {
      return found;
    }
  }
  return "";
}

bool deletes_rows(const Spec& canonical_table) {
  const std::string& ttl = canonical_table["ttl"];
  return contains(ttl, " DELETE") || contains(ttl, " GROUP BY");
}

bool loses_readings(const Part& from, const Part& to, const TableChange& change) {
  if (alters_aliases(to, change)) {
    return true;
  }
  if (is_stored(to) || from.spec["default"].starts_with("EPHEMERAL")) {
    return false;
  }
  return change.changes(from.name, "default") ||
         (change.changes(from.name, kType) &&
          conversion_hazards(from.spec[kType], to.spec[kType]).contains(Hazard::data_loss));
}

bool loses_rows(const TableChange& change) {
  if (change.differs("ttl") && deletes_rows(change.after)) {
    return true;
  }
  const auto unreplicated = [](const Spec& spec) {
    return replace_all(spec["engine"], "replicated", "");
  };
  if (is_listed(replace_all(change.to.family(), "replicated", ""),
                "mergetree log tinylog stripelog file")) {
    return false;
  }
  const Texts new_key = sort_key(change.to.spec);
  const bool keeps_key = std::ranges::all_of(sort_key(change.from.spec), [&](const auto& element) {
    return std::ranges::count(new_key, element) > 0;
  });
  return unreplicated(change.before) != unreplicated(change.after) || !keeps_key ||
         change.differs("partition_by");
}

}  // namespace lockstep::schema::clickhouse
