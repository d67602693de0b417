#include "sql/connection.h"

#include "base/text.h"
#include "source/engine.h"
#include "sql/keyed_lookup.h"
#include "sql/page_walk.h"
#include "sql/repair_target.h"

namespace lockstep::inline sql {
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

RepairTarget Connection::repair_target(const Table& /*table*/) { throw repair_unsupported_error(); }

Error repair_unsupported_error() {
  return make_error("REPAIR_UNSUPPORTED",
                    "repairs are written for PostgreSQL, MySQL and SQLite targets only");
}

Table Connection::open(Relation relation) {
  relation.query = trim(trim_end(trim(relation.query), ';'));
  const std::string select = "SELECT 1 FROM " + dialect().from_item(relation);
  if (!relation.query.empty()) {
    check_user_sql(*this, "the query must be one SELECT", relation.query, select);
  }
  if (!relation.filter.empty()) {
    check_user_sql(*this, "the filter must be one condition", select + " WHERE " + relation.filter,
                   select + " WHERE " + parenthesized(relation.filter));
  }
  return begin_snapshot(relation);
}

void Connection::read_in_pages(const Select& select, size_t key_size, uint64_t page_size,
                               const RowHandler& handler) {
  walk_pages(*this, select, key_size, page_size, handler);
}

void Connection::look_up(const Select& select, const std::vector<const Column*>& key,
                         std::span<const std::string> raw_keys, const RowHandler& handler) {
  for_each_lookup(dialect(), select, key, raw_keys,
                  [&](const Select& batch) { read(batch, handler); });
}

std::unique_ptr<Connection> connect(const Location& location, const SessionOptions& options) {
  std::unique_ptr<RowSource> source = open_source(location, options);
  if (source->sql() == nullptr) {
    throw no_sql_error();
  }
  return std::unique_ptr<Connection>(source.release()->sql());
}

uint64_t count_rows(Connection& connection, const Select& select) {
  const Column count{.type = {.kind = Kind::integer}, .expression = "COUNT(*)"};
  int64_t rows = 0;
  connection.read({.table = select.table, .columns = {&count}, .conditions = select.conditions},
                  [&](Row row) { rows = parse_integer(to_text(row[0])).value_or(-1); });
  return static_cast<uint64_t>(rows);
}

}  // namespace lockstep::inline sql
