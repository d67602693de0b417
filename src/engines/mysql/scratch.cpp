#include "engines/mysql/scratch.h"

#include "base/text.h"
#include "sql/conformance/scratch_table.h"

namespace lockstep::mysql {
namespace {

constexpr const char* kVersionQuery = "SELECT VERSION() AS v";

std::vector<TypeSample> samples() {
  // They differ only past the default max_sort_length.
  const std::string stem(1500, 'x');
  return {
      {Kind::boolean, {"BOOLEAN"}, "{}"},
      {Kind::integer, {"BIGINT"}, "{}"},
      {Kind::integer, {"BIGINT UNSIGNED"}, "{}", {"18446744073709551615", "18446744073709551614"}},
      {Kind::decimal, {"DECIMAL(30,10)"}, "{}"},
      {Kind::float32, {"FLOAT"}, "{}"},
      {Kind::float64, {"DOUBLE"}, "{}"},
      {Kind::text, {"VARCHAR(100)"}},
      {Kind::text, {"TEXT"}, "", {stem + "c", stem + "a", stem + "d", stem + "b"}},
      {Kind::text, {"LONGTEXT"}, "REPEAT('x', 70000)", {std::string(70000, 'x')}, false},
      {Kind::binary, {"VARBINARY(20)"}, "x'{}'"},
      {Kind::json, {"JSON"}, "'{}'", {}, false},
      {Kind::date, {"DATE"}, "'{}'"},
      {Kind::timestamp, {"DATETIME(6)"}, "'{}'"},
      {Kind::instant,
       {"TIMESTAMP(6) NULL"},
       "'{}'",
       {"2024-03-10 02:30:00.123456", "2024-03-10 02:30:00.123457"}},
      {Kind::time, {"TIME(6)"}, "'{}'"},
      {Kind::text, {"ENUM('z', 'a', '1', 'm')"}, "'{}'", {"a", "m", "z", "1"}},
      {Kind::text, {"SET('z', 'a')"}, "'{}'", {"a", "z,a", "z", ""}},
  };
}

}  // namespace

ScratchSql scratch_sql(Connection& connection) {
  return scratch_tables(contains(conformance::select_text(connection, kVersionQuery), "MariaDB"));
}

ScratchSql scratch_tables(bool is_mariadb) {
  const auto collated = [](const std::string& name) {
    return ScratchType{"VARCHAR(20) CHARACTER SET " + split(name, '_')[0] + " COLLATE " + name};
  };
  return {
      .engine = is_mariadb ? "mariadb" : "mysql",
      .version_query = kVersionQuery,
      .create_table = "CREATE TABLE {table} ({columns}) CHARACTER SET utf8mb4",
      .create_index = "CREATE INDEX {name}_i ON {table} ({columns})",
      .hostile = {collated("utf8mb4_general_ci"), collated("utf8mb4_bin"),
                  collated("latin1_german2_ci"),
                  collated(is_mariadb ? "utf8mb4_unicode_nopad_ci" : "utf8mb4_0900_ai_ci")},
      .samples = samples(),
  };
}

}  // namespace lockstep::mysql
