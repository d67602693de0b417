#include "engines/mysql/log/table_layout.h"

#include <algorithm>

#include "base/text.h"
#include "engines/mysql/dialect.h"
#include "engines/mysql/schema/catalog.h"

namespace lockstep::mysql {
namespace {

using schema::ddl::Cursor;

std::string naming(const TableName& table) {
  return fmt::format("TABLE_SCHEMA = {} AND TABLE_NAME = {}", quote_text(table.schema),
                     quote_text(table.name));
}

// By name in lower case: its place from 1, its type and its character set.
using CatalogColumns = std::map<std::string, Client::TextRow>;

CatalogColumns read_catalog_columns(Client& client, const TableName& table) {
  CatalogColumns columns;
  for (Client::TextRow& row : client.query(
           "SELECT ORDINAL_POSITION, COLUMN_TYPE, CHARACTER_SET_NAME, COLUMN_NAME, TABLE_NAME FROM "
           "information_schema.COLUMNS WHERE " +
           naming(table))) {
    if (row.at(4) == table.name) {
      columns[to_lower(row[3])] = row;
    }
  }
  return columns;
}

size_t place_of_column(const Client::TextRow& column) {
  return static_cast<size_t>(parse_integer(column[0]).value_or(1) - 1);
}

bool acts(Cursor clause, std::string_view event) {
  return clause.skip_past(event) && clause.peek().is_any({"CASCADE", "SET"});
}

// `clause` follows the word REFERENCES.
Cascade read_cascade(Client& client, Cursor clause, const std::string& database) {
  Cascade cascade{.parent = {database, clause.take_value()}};
  if (clause.accept(".")) {
    cascade.parent = {cascade.parent.name, clause.take_value()};
  }
  const std::vector<std::string> names = schema::ddl::names_in(clause.take_inside());
  cascade.on_delete = acts(clause, "ON DELETE");
  cascade.on_update = acts(clause, "ON UPDATE");
  const CatalogColumns columns =
      cascade.on_update ? read_catalog_columns(client, cascade.parent) : CatalogColumns();
  for (const std::string& name : names) {
    if (const auto found = columns.find(to_lower(name)); found != columns.end()) {
      cascade.referenced.push_back(place_of_column(found->second));
    }
  }
  cascade.referenced.resize(cascade.referenced.size() == names.size() ? names.size() : 0);
  return cascade;
}

// The catalog hides foreign keys from a user who may only read. The table's statement has them.
void add_cascades(Client& client, const TableName& child, TableLayout& layout) {
  const std::string show = "SHOW CREATE TABLE " + dialect().table_name(child);
  if (client.is_denied(show)) {
    layout.coverage.gap = fmt::format(
        "foreign keys may change its rows unlogged, and those of {0} cannot be seen without GRANT "
        "SELECT ON {0}",
        dialect().table_name(child));
    return;
  }
  const std::string statement = client.query(show).at(0).at(1);
  const Tokens tokens = schema::mysql::tokenize(statement);
  Cursor cursor(tokens);
  cursor.take_until({"("});
  for (const Span item : schema::ddl::split_list(cursor.take_inside())) {
    if (Cursor clause(item); clause.skip_past("REFERENCES")) {
      const Cascade cascade = read_cascade(client, clause, child.schema);
      const bool is_new =
          std::ranges::count(layout.cascades, cascade.parent, &Cascade::parent) == 0;
      if (cascade.on_delete || cascade.on_update) {
        layout.cascades.push_back(cascade);
        if (is_new) {
          add_cascades(client, cascade.parent, layout);
        }
      }
    }
  }
}

// The rows of other engines, such as FEDERATED and MERGE, change elsewhere.
std::string why_unlogged(Client& client, const TableName& table) {
  const auto found = client.query(
      "SELECT TABLE_TYPE, ENGINE FROM information_schema.TABLES WHERE " + naming(table));
  if (found.empty() || found[0].at(0) == "VIEW") {
    return found.empty() ? "the table is gone" : table.name + " is not a table";
  }
  const std::string engine = to_lower(found[0].at(1));
  return std::ranges::count(std::array{"innodb", "myisam", "aria", "memory", "rocksdb"}, engine) > 0
             ? ""
             : fmt::format("the rows of the engine {} are kept elsewhere", found[0][1]);
}

}  // namespace

TableLayout read_layout(Client& client, const LoggedTable& table) {
  client.is_denied(fmt::format("SELECT 1 FROM {} LIMIT 0", dialect().table_name(table.name)));
  if (std::string reason = why_unlogged(client, table.name); !reason.empty()) {
    return {.coverage = {LogCoverage::Kind::none, std::move(reason)}};
  }
  TableLayout layout;
  add_cascades(client, table.name, layout);
  const CatalogColumns columns = read_catalog_columns(client, table.name);
  for (const Column& part : table.key) {
    const auto found = columns.find(to_lower(part.name));
    const auto column = found == columns.end() ? std::nullopt
                                               : key_column_of(place_of_column(found->second),
                                                               found->second[1], found->second[2]);
    if (!column) {
      layout.key.clear();
      layout.coverage.kind = LogCoverage::Kind::table;
      layout.coverage.reason =
          fmt::format("a key of type {} is not read from the log", part.type.name);
      break;
    }
    layout.key.push_back(*column);
  }
  return layout;
}

}  // namespace lockstep::mysql
