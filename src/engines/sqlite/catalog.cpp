#include "engines/sqlite/catalog.h"

#include <array>

#include "base/text.h"
#include "engines/sqlite/dialect.h"
#include "engines/sqlite/types.h"

namespace lockstep::sqlite {
namespace {

Index read_index(const Client& client, const Statement& listed) {
  Index index{.primary = listed.text(2) == "pk", .unique = listed.integer(1) == 1};
  Statement columns = client.prepare("SELECT name FROM pragma_index_info(?) ORDER BY seqno",
                                     std::array{listed.value(0)});
  while (columns.step()) {
    if (columns.value(0).is_null()) {  // An expression.
      return {.columns = index.columns};
    }
    index.columns.push_back(columns.text(0));
  }
  index.enforced = index.unique;
  return index;
}

// An INTEGER PRIMARY KEY is the row id: it has no index of its own, and holds only integers.
void add_row_id(const std::string& name, Table& table) {
  for (Column& column : table.columns) {
    if (column.name == name && equal_ignoring_case(column.type.name, "integer")) {
      column.nullable = false;
      column.has_default = true;
      column.loose_equality = false;
      table.indexes.push_back(
          {.columns = {name}, .primary = true, .unique = true, .enforced = true});
    }
  }
}

// The span of the row ids, which two index probes find.
uint64_t estimate_rows(const Client& client, const TableName& name) {
  Statement span = client.prepare(
      fmt::format("SELECT (SELECT max(_rowid_) FROM {0}) - (SELECT min(_rowid_) FROM {0}) + 1",
                  dialect().table_name(name)));
  return span.step() ? static_cast<uint32_t>(span.integer(0)) : 0;
}

Table describe_table(const Client& client, const Relation& relation) {
  const std::array name{Value::of_text(relation.name.name)};
  Table table{.relation = relation};
  std::vector<std::string> primary_key;
  // `hidden` is 1 for a virtual table's own columns, and higher for generated ones.
  Statement columns = client.prepare(
      R"(SELECT name, type, "notnull", pk, hidden, dflt_value IS NOT NULL
         FROM pragma_table_xinfo(?) WHERE hidden <> 1)",
      name);
  while (columns.step()) {
    Column& column = table.columns.emplace_back(declared_column(columns.text(0), columns.text(1)));
    column.nullable = columns.integer(2) == 0;
    column.generated = columns.integer(4) > 1;
    column.has_default = columns.integer(5) == 1;
    if (columns.integer(3) > 0) {
      primary_key.push_back(column.name);
    }
  }
  bool has_primary_index = false;
  Statement indexes = client.prepare(
      R"(SELECT name, "unique", origin FROM pragma_index_list(?) WHERE NOT partial)", name);
  while (indexes.step()) {
    has_primary_index |= table.indexes.emplace_back(read_index(client, indexes)).primary;
  }
  if (primary_key.size() == 1 && !has_primary_index) {
    add_row_id(primary_key[0], table);
  }
  return table;
}

}  // namespace

Catalog list_tables(const Client& client, const std::string& schema) {
  if (!schema.empty() && schema != "main") {
    throw make_error("UNKNOWN_SCHEMA", "SQLite has no schema '{}'; leave the schema out", schema);
  }
  Catalog catalog;
  // Shadow tables hold the inner workings of virtual ones.
  Statement tables = client.prepare(
      R"(SELECT name, type IN ('view', 'shadow'), type = 'table' AND NOT wr, type = 'shadow' )"
      R"(FROM pragma_table_list WHERE schema = 'main' AND name NOT LIKE 'sqlite\_%' ESCAPE '\')");
  while (tables.step()) {
    const TableName name{"", tables.text(0)};
    catalog.tables.push_back(
        {.name = name,
         .derived = tables.integer(1) == 1,
         .is_part = tables.integer(3) == 1,
         .estimated_rows = tables.integer(2) == 1 ? estimate_rows(client, name) : 0});
  }
  return catalog;
}

Table describe(const Client& client, const Relation& relation) {
  if (relation.query.empty()) {
    return describe_table(client, relation);
  }
  // The bare query, since SQLite renames the repeated columns of one in parentheses.
  const Statement statement = client.prepare(relation.query);
  Table table{.relation = relation};
  for (int i = 0; i < statement.columns(); ++i) {
    table.columns.push_back(declared_column(statement.column_name(i), statement.declared_type(i)));
  }
  return table;
}

}  // namespace lockstep::sqlite
