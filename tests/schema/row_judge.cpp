#include "schema/row_judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"

namespace lockstep::test {
namespace {

using Json = nlohmann::json;
using Column = RowJudge::Column;
using Table = RowJudge::Table;
using Tables = RowJudge::Tables;

// How one engine lists its columns and reads their cells. Each row is a line of JSON.
struct Reader {
  // Gives the table's name, its root, its SQL, and the column's name, type and SQL.
  std::string_view columns;
  std::string_view cell;
  std::string_view rows;
};

constexpr Reader kPostgres{
    R"(SELECT json_build_array(c.oid::regclass, coalesce(pg_partition_root(c.oid)::text, ''),
         concat(CASE relkind WHEN 'r' THEN 'ONLY ' END, c.oid::regclass), attname,
         format_type(atttypid, atttypmod), quote_ident(attname))
       FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
       WHERE relkind IN ('r', 'p') AND c.oid >= 16384 ORDER BY c.oid, attnum;)",
    "{}::text", "SELECT json_build_array({}::text, {}) FROM {};\n"};

constexpr Reader kMysql{
    R"(SELECT json_array(table_name, '', concat('`', replace(table_name, '`', '``'), '`'),
         column_name, data_type, concat('`', replace(column_name, '`', '``'), '`'))
       FROM information_schema.columns WHERE table_schema = database() AND table_name IN (
         SELECT table_name FROM information_schema.tables
         WHERE table_schema = database() AND table_type = 'BASE TABLE');)",
    "concat(convert({} USING utf8mb4), '')", "SELECT json_array('{}', {}) FROM {};\n"};

constexpr Reader kSqlite{
    R"(SELECT json_array(t.name, '', printf('"%w"', t.name), c.name, c.type, printf('"%w"', c.name))
       FROM pragma_table_list t, pragma_table_xinfo(t.name) c
       WHERE t.type IN ('table', 'virtual') AND t.name NOT LIKE 'sqlite%' AND hidden <> 1;)",
    "CAST({} AS TEXT)", "SELECT json_array('{}', {}) FROM {};\n"};

constexpr Reader kClickHouse{
    R"(SELECT toJSONString([table, '', concat('`', replaceAll(table, '`', '``'), '`'), name, type,
         concat('`', replaceAll(name, '`', '``'), '`')])
       FROM system.columns WHERE database = currentDatabase() AND default_kind != 'EPHEMERAL'
         AND table IN (SELECT name FROM system.tables WHERE database = currentDatabase()
           AND name NOT LIKE '.%' AND create_table_query NOT LIKE '% REFRESH %'
           AND match(create_table_query, 'ENGINE = (\\w*MergeTree|\\w*Log|Memory|Join)'))
       FORMAT TSVRaw;)",
    "toString({})", "SELECT toJSONString([toString({}), {}]) FROM {} FORMAT TSVRaw;\n"};

const Reader& reader_of(const std::string& server) {
  if (server.starts_with("postgres")) {
    return kPostgres;
  }
  return server == "sqlite" ? kSqlite : server == "clickhouse" ? kClickHouse : kMysql;
}

std::vector<Json> query(const Database& database, const std::string& sql) {
  const bool doubles_backslashes = &reader_of(database.server()) == &kMysql;
  std::vector<Json> rows;
  for (const std::string& line : split(database.execute(sql), '\n')) {
    if (!line.empty()) {
      rows.push_back(Json::parse(doubles_backslashes ? replace_all(line, "\\\\", "\\") : line));
    }
  }
  return rows;
}

std::string unquoted(const Json& name) { return replace_all(name.get<std::string>(), "\"", ""); }

Tables read_tables(const Database& database) {
  const Reader& reader = reader_of(database.server());
  Tables tables;
  std::map<std::string, std::pair<std::string, std::vector<std::string>>> selections;
  for (const Json& row : query(database, std::string(reader.columns))) {
    const std::string name = unquoted(row[0]);
    tables[name].root = unquoted(row[1]);
    tables[name].is_partitioned =
        !tables[name].root.empty() && !row[2].get<std::string>().starts_with("ONLY ");
    tables[name].columns.push_back({.name = unquoted(row[3]), .type = row[4]});
    selections[name].first = row[2];
    selections[name].second.push_back(
        fmt::format(fmt::runtime(reader.cell), row[5].get<std::string>()));
  }
  std::vector<Table*> numbered;
  std::string sql;
  for (const auto& [name, selection] : selections) {
    sql += fmt::format(fmt::runtime(reader.rows), numbered.size(), join(selection.second, ", "),
                       selection.first);
    numbered.push_back(&tables[name]);
  }
  for (const Json& row : query(database, sql)) {
    std::vector<Column>& columns = numbered.at(std::stoul(row[0].get<std::string>()))->columns;
    for (size_t i = 0; i < columns.size(); ++i) {
      columns[i].cells.push_back(row[i + 1].dump());
    }
  }
  return tables;
}

// What a plan says about tables and columns, which it names TABLE and TABLE.COLUMN.
struct Claims {
  explicit Claims(const Json& plan) {
    for (const Json& operation : plan.at("operations")) {
      const std::string type = operation.at("type");
      const std::string object = unquoted(operation.at("object"));
      if (type == "rename_table" || type == "rename_column") {
        new_names[object] = unquoted(operation.at("to"));
      } else if (type == "rename_enum_label") {
        new_labels[replace_all(operation.at("from").get<std::string>(), "'", "\"")] =
            replace_all(operation.at("to").get<std::string>(), "'", "\"");
      } else if (type == "restore_rows") {
        repartitioned.insert(object);
      } else if (operation.at("kind") == "column") {
        changed.insert(object);
      }
      if (contains(operation.at("hazards").dump(), "data_loss")) {
        lost.insert(object);
      }
    }
  }

  std::string name_after(const std::string& name, const std::string& otherwise) const {
    return new_names.contains(name) ? new_names.at(name) : otherwise;
  }

  Column relabelled(Column column) const {
    for (std::string& cell : column.cells) {
      cell = new_labels.contains(cell) ? new_labels.at(cell) : cell;
    }
    return column;
  }

  std::map<std::string, std::string> new_names;
  std::map<std::string, std::string> new_labels;
  std::set<std::string> repartitioned;
  std::set<std::string> changed;
  std::set<std::string> lost;
};

// Another type may print the same value with more zeros, as 1.50 or 2024-01-01 00:00:00, or true
// as 1.
std::string without_padding(std::string cell) {
  if (cell == "\"true\"") {
    return "\"1\"";
  }
  cell = replace_all(cell, " 00:00:00", "");
  if (cell.find_first_not_of("\"-.0123456789: ") == std::string::npos && contains(cell, ".")) {
    cell = std::string(trim_end(trim_end(trim_end(cell, '"'), '0'), '.')) + '"';
  }
  return cell;
}

// The rows of one table before and after, over the columns that must keep their values.
class KeptRows {
 public:
  void add(const Column& before, const Column& after) {
    const bool is_converted = before.type != after.type;
    append(before, is_converted, before_);
    append(after, is_converted, after_);
  }

  std::string difference() {
    std::ranges::sort(before_);
    std::ranges::sort(after_);
    return before_ == after_
               ? ""
               : fmt::format("[{}] became [{}]", join(before_, ";"), join(after_, ";"));
  }

 private:
  static void append(const Column& column, bool is_converted, std::vector<std::string>& rows) {
    rows.resize(column.cells.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      rows[i] += ' ' + (is_converted ? without_padding(column.cells[i]) : column.cells[i]);
    }
  }

  std::vector<std::string> before_;
  std::vector<std::string> after_;
};

std::string faults_of(const std::string& name, const Table& before, const Table& after,
                      const Claims& claims, bool needs_values) {
  if (needs_values && before.columns.front().cells.empty()) {
    return name + " held no row\n";
  }
  const std::string prefix = claims.name_after(name, name) + '.';
  std::string faults;
  KeptRows rows;
  for (const Column& column : before.columns) {
    const std::string id = claims.name_after(name + '.' + column.name, prefix + column.name);
    const auto survivor = std::ranges::find_if(
        after.columns, [&](const Column& each) { return prefix + each.name == id; });
    if (survivor == after.columns.end() || claims.lost.contains(id) ||
        claims.lost.contains(after.root + '.' + column.name) || claims.lost.contains(column.type)) {
      continue;
    }
    const auto is_null = [](const std::string& cell) { return cell == "null"; };
    if (needs_values && claims.changed.contains(id) && std::ranges::all_of(column.cells, is_null)) {
      faults += id + " held only NULL\n";
    }
    rows.add(claims.relabelled(column), *survivor);
  }
  const std::string difference = rows.difference();
  return faults + (difference.empty() ? "" : fmt::format("{}: {}\n", name, difference));
}

}  // namespace

RowJudge::RowJudge(const Database& database, Coverage coverage)
    : database_(database), coverage_(coverage), before_(read_tables(database)) {}

// Rows are followed in the partitions that store them, or in the whole of a table that is
// partitioned anew.
std::string RowJudge::faults_after(const std::string& json) const {
  const Json plan = Json::parse(json);
  if (plan.at("operations").empty()) {
    return "";
  }
  const Claims claims(plan);
  const Tables after = read_tables(database_);
  std::string faults;
  for (const auto& [name, table] : before_) {
    const auto survivor = after.find(claims.name_after(name, name));
    if (survivor == after.end() || claims.lost.contains(survivor->first)) {
      continue;
    }
    const bool is_whole = claims.repartitioned.contains(survivor->first);
    if (is_whole || (!table.is_partitioned && !claims.repartitioned.contains(table.root))) {
      faults += faults_of(name, table, survivor->second, claims, coverage_ == Coverage::full);
    }
  }
  return faults;
}

}  // namespace lockstep::test
