#include "engines/sqlite/repair.h"

#include <array>

#include "base/text.h"
#include "engines/sqlite/dialect.h"
#include "value/packing.h"

namespace lockstep::sqlite {
namespace {

std::string first_value(const Client& client, const std::string& sql, Row parameters = {}) {
  Statement statement = client.prepare(sql, parameters);
  return statement.step() ? statement.text(0) : "";
}

std::string declared_type(const Client& client, const std::string& table,
                          const std::string& column) {
  return first_value(client,
                     "SELECT lower(type) FROM pragma_table_xinfo(?) WHERE name = ? COLLATE NOCASE",
                     std::array{Value::of_text(table), Value::of_text(column)});
}

// What a column's affinity makes of a value is tried on one like it, in memory.
StoredValues store_in_memory(const Column& column, std::span<const Value> values, bool is_strict,
                             const std::string& encoding) {
  const Client memory({});
  const std::string& type = column.type.name;
  memory.execute(fmt::format("PRAGMA encoding = '{}'; CREATE TABLE t (v {}) {}; BEGIN", encoding,
                             is_strict || type.empty() ? type : dialect().quote_name(type),
                             is_strict ? "STRICT" : ""));
  Statement last = memory.prepare("SELECT v FROM t WHERE rowid = last_insert_rowid()");
  StoredValues stored;
  for (const Value& value : values) {
    try {
      memory.execute(fmt::format("INSERT INTO t VALUES ({})",
                                 value.is_null() ? "NULL" : dialect().literal(column, value)));
    } catch (const Error& error) {
      if (error.error_class() == ErrorClass::runtime) {
        throw;
      }
      stored.emplace_back();
      continue;
    }
    last.bind({}).step();
    // Only the row id has exact equality, and it takes nothing but integers.
    const bool is_refused = !column.loose_equality && last.value(0).tag != Tag::integer;
    stored.push_back(is_refused ? std::nullopt : std::optional(pack(std::array{last.value(0)})));
  }
  return stored;
}

}  // namespace

void RepairCatalog::refresh() {
  const int64_t version = *parse_integer(first_value(client_, "PRAGMA schema_version"));
  if (version == schema_version_) {
    return;
  }
  tables_.clear();
  Statement kinds = client_.prepare(
      "SELECT name, type = 'view', strict FROM pragma_table_list WHERE schema = 'main'");
  while (kinds.step()) {
    tables_[to_lower(kinds.text(0))] = {.is_view = kinds.integer(1) == 1,
                                        .is_strict = kinds.integer(2) == 1};
  }
  Statement resolvers = client_.prepare(
      "SELECT name FROM sqlite_schema WHERE type = 'table' AND "
      "lower(sql) GLOB '*[^a-z0-9_]conflict[^a-z0-9_]*'");
  while (resolvers.step()) {
    tables_[to_lower(resolvers.text(0))].resolves_conflicts = true;
  }
  read_references();
  schema_version_ = version;
}

// A reference that names no column means the primary key.
void RepairCatalog::read_references() {
  Statement pairs = client_.prepare(R"(
      SELECT k."table", k.seq, t.name, k."from",
        coalesce(k."to", (SELECT name FROM pragma_table_info(k."table") WHERE pk = k.seq + 1))
      FROM sqlite_schema t, pragma_foreign_key_list(t.name) k
      WHERE t.type = 'table' ORDER BY t.name, k.id, k.seq)");
  while (pairs.step()) {
    std::vector<Reference>& references = tables_[to_lower(pairs.text(0))].references;
    if (pairs.integer(1) == 0) {
      references.push_back({.child = {"", pairs.text(2)}});
    }
    references.back().child_columns.push_back(pairs.text(3));
    references.back().parent_columns.push_back(pairs.text(4));
  }
}

// A foreign key compares under the parent's collation, which `=` takes from its left side, and with
// the parent's affinity, which it applies once `+` has taken away the child's.
std::string RepairCatalog::no_child_refers(const Table& table, const Reference& reference) const {
  const std::string& name = table.relation.name.name;
  std::vector<std::string> matches;
  for (size_t i = 0; i < reference.parent_columns.size(); ++i) {
    const std::string& parent = reference.parent_columns[i];
    const std::string& child = reference.child_columns[i];
    const std::string parent_type = declared_type(client_, name, parent);
    const std::string child_type = declared_type(client_, reference.child.name, child);
    const bool is_alike =
        parent_type == child_type || (contains(parent_type, "int") && contains(child_type, "int"));
    matches.push_back(fmt::format("{}.{} = {}{}.{}", dialect().quote_name(name),
                                  dialect().quote_name(parent), is_alike ? "" : "+", kChildAlias,
                                  dialect().quote_name(child)));
  }
  return no_child_exists(dialect().table_name(reference.child), matches);
}

RepairTarget RepairCatalog::describe(const Table& table) {
  refresh();
  const Facts& facts = tables_[to_lower(table.relation.name.name)];
  RepairTarget target{
      .opening = {"BEGIN IMMEDIATE"},
      // ON CONFLICT REPLACE would delete the row that is in the way. The override also reaches the
      // statements of triggers, so it is given only where it may be needed.
      .conflict_option = facts.resolves_conflicts ? "OR ABORT" : "",
      .guard = [](const Column&, const Value&) { return std::string(); },
      .rehearse =
          [is_strict = facts.is_strict, encoding = first_value(client_, "PRAGMA encoding")](
              const Column& column, std::span<const Value> values) {
            return store_in_memory(column, values, is_strict, encoding);
          },
      .references = facts.references};
  for (Reference& reference : target.references) {
    reference.is_unreferenced = no_child_refers(table, reference);
  }
  if (facts.is_view) {
    for (const Write write : {Write::remove, Write::update, Write::insert}) {
      target.obstacles[write] =
          "the target is a view, which only its triggers can write to (map the table behind it)";
    }
  }
  return target;
}

}  // namespace lockstep::sqlite
