#include "engines/duckdb/catalog.h"

#include <map>
#include "base/text.h"

namespace lockstep::duckdb {
namespace {

std::optional<ColumnType> type_read_as_text(const std::string& name) {
  static const std::map<std::string, Kind> kinds{{"BIT", Kind::bits},
                                                 {"BIGNUM", Kind::integer},
                                                 {"TIME WITH TIME ZONE", Kind::time},
                                                 {"INTERVAL", Kind::other},
                                                 {"GEOMETRY", Kind::other}};
  const std::string family = name.substr(0, name.ends_with(')') ? name.find('(') : name.size());
  const auto found = kinds.find(family);
  if (found == kinds.end()) {
    return std::nullopt;
  }
  return ColumnType{.kind = found->second, .syntax = syntax_named(family)};
}

void read_indexes(const Client& client, Table& table) {
  std::map<std::string, Index> indexes;
  for (const Client::TextRow& row : client.query(fmt::format(
           "SELECT constraint_index, constraint_type, unnest(constraint_column_names) FROM "
           "duckdb_constraints() WHERE database_name = current_database() AND schema_name = {} AND "
           "table_name = {} AND constraint_type IN ('PRIMARY KEY', 'UNIQUE')",
           quote_text(table.relation.name.schema), quote_text(table.relation.name.name)))) {
    Index& index = indexes[row[0]];
    index.primary = row[1] == "PRIMARY KEY";
    index.unique = index.enforced = true;
    // A constraint keeps its columns in the letter case in which it named them.
    for (const Column& column : table.columns) {
      if (equal_ignoring_case(column.name, row[2])) {
        index.columns.push_back(column.name);
      }
    }
  }
  for (auto& [number, index] : indexes) {
    table.indexes.push_back(std::move(index));
  }
}

}  // namespace

Catalog list_tables(const Client& client, const std::string& schema) {
  Catalog catalog{.default_schema = schema.empty() ? "main" : schema};
  for (const Client::TextRow& row : client.query(fmt::format(
           "SELECT schema_name, table_name, estimated_size FROM (SELECT database_name, "
           "schema_name, "
           "table_name, estimated_size FROM duckdb_tables() UNION ALL SELECT database_name, "
           "schema_name, view_name, NULL FROM duckdb_views() WHERE NOT internal) WHERE "
           "database_name = current_database() AND {} IN ('', schema_name)",
           quote_text(schema)))) {
    const std::optional<int64_t> rows = parse_integer(row[2]);
    catalog.tables.push_back({.name = {row[0], row[1]},
                              .derived = !rows,
                              .estimated_rows = static_cast<uint64_t>(rows.value_or(0))});
  }
  return catalog;
}

Table describe(const Client& client, const Dialect& dialect, const Relation& relation) {
  const std::string everything = "SELECT * FROM " + dialect.from_item(relation);
  const std::vector<columnar::Field> fields = client.read(everything + " LIMIT 0", [](Row) {});
  Table table{.relation = relation};
  for (const Client::TextRow& row :
       client.query("DESCRIBE " + (relation.query.empty() ? dialect.from_item(relation)
                                                          : parenthesized(relation.query)))) {
    const std::optional<ColumnType> as_text = type_read_as_text(row[1]);
    Column column{.name = row[0],
                  .type = as_text.value_or(fields.at(table.columns.size()).type),
                  .nullable = row[2] != "NO" || !relation.query.empty(),
                  .loose_equality = row[1] == "VARCHAR",
                  .limited_text = row[1].starts_with("ENUM("),
                  .wire_type = as_text ? kAsText : 0};
    column.type.name = row[1];
    table.columns.push_back(std::move(column));
  }
  read_indexes(client, table);
  return table;
}

}  // namespace lockstep::duckdb
