#include "sql/connection.h"

#include "base/text.h"
#include "sql/repair_target.h"

namespace lockstep {
namespace {

void check_user_sql(Connection& connection, std::string_view what, const std::string& bare,
                    const std::string& enclosed) {
  try {
    connection.check_syntax(bare);
    connection.check_syntax(enclosed);
  } catch (const Error& error) {
    throw error.code() == "SQL_ERROR" ? error.within(what) : error;
  }
}

}  // namespace

RepairTarget Connection::repair_target(const Table& /*table*/) {
  throw config_error("REPAIR_UNSUPPORTED",
                     "repairs are written for PostgreSQL, MySQL and SQLite targets only");
}

Table open_table(Connection& connection, Relation relation) {
  relation.query = trim(trim_end(trim(relation.query), ';'));
  const std::string select = "SELECT 1 FROM " + connection.dialect().from_item(relation);
  if (!relation.query.empty()) {
    check_user_sql(connection, "the query must be one SELECT", relation.query, select);
  }
  if (!relation.filter.empty()) {
    check_user_sql(connection, "the filter must be one condition",
                   select + " WHERE " + relation.filter,
                   select + " WHERE " + parenthesized(relation.filter));
  }
  return connection.begin_snapshot(relation);
}

uint64_t count_rows(Connection& connection, const Select& select) {
  const Column count{.type = {.kind = Kind::integer}, .expression = "COUNT(*)"};
  int64_t rows = 0;
  connection.read({.table = select.table, .columns = {&count}, .conditions = select.conditions},
                  [&](Row row) { rows = parse_integer(to_text(row[0])).value_or(-1); });
  return static_cast<uint64_t>(rows);
}

}  // namespace lockstep
