#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <random>

#include "base/text.h"
#include "engines/postgres/schema/expression.h"
#include "schema/engine.h"
#include "schema/model/snapshot_file.h"
#include "schema/postgres_support.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

using namespace schema;

const std::string& pick(const std::vector<std::string>& choices, std::mt19937& random) {
  return choices[random() % choices.size()];
}

// A condition on the columns n and v, full of what the server rewrites.
std::string random_condition(std::mt19937& random, int depth) {
  if (depth == 0 || random() % 4 == 0) {
    return pick({"v IN ('a', 'b')", "v NOT IN ('a', 'c')", "v IN ('a')", "n BETWEEN 1 AND 5",
                 "n NOT BETWEEN -2 AND 7", "n IN (1, length(v), 3)", "(n, v) = (1, 'AND')",
                 "ARRAY[n]::bigint[] <> '{}'", "v IS NULL"},
                random);
  }
  const std::string left = random_condition(random, depth - 1);
  const std::string right = random_condition(random, depth - 1);
  return fmt::format(fmt::runtime(pick({"{} AND {}", "{} OR {}", "({}) AND ({})", "NOT ({} OR {})",
                                        "coalesce({}, {})"},
                                       random)),
                     left, right);
}

// Returns the number of objects.
size_t expect_idempotent(const Snapshot& state) {
  for (const auto& [id, object] : state.objects) {
    const Handler& handler = engine_named(state.engine).handler(object);
    Object once = object;
    once.spec = handler.canonicalize(object, state);
    EXPECT_TRUE(handler.canonicalize(once, state) == once.spec) << id;
  }
  return state.objects.size();
}

Snapshot snapshot_of(const Database& database) {
  return engine_named("postgres").read(parse_location(database.url()), {});
}

TEST(PostgresProperties, CanonicalizeIsIdempotentAndSnapshotsReadBackAsWritten) {
  size_t objects = 0;
  for (const auto& entry :
       std::filesystem::directory_iterator(project_path("tests/cases/schemas"))) {
    const Snapshot state =
        snapshot_of(Database("postgres18", read_file(entry.path() / "new.sql", 1 << 20)));
    objects += expect_idempotent(state);
    EXPECT_TRUE(parse_snapshot(format_snapshot(state)).objects == state.objects) << entry.path();
  }
  EXPECT_GT(objects, 300U);
}

// Equal canonical forms must also mean equal truth tables, or a change could hide behind one.
TEST(PostgresProperties, RandomConditionsSurviveAReloadAndStayApart) {
  std::mt19937 random(20240229);
  std::string sql = "CREATE TABLE t (n integer, v varchar(9));";
  for (int i = 0; i < 300; ++i) {
    sql +=
        fmt::format("ALTER TABLE t ADD CONSTRAINT c{} CHECK ({});", i, random_condition(random, 3));
  }
  const Database original("postgres", sql);
  EXPECT_EQ(plan_of(original.url(), Database("postgres", pg_dump(original)).url()), "");

  const Snapshot state = snapshot_of(original);
  expect_idempotent(state);
  std::map<std::string, std::string> first_of_form;
  std::vector<std::string> disagreements;
  for (const auto& [id, object] : state.objects) {
    if (object.kind == "constraint") {
      const std::string condition = object.spec["definition"].substr(6);
      const auto first =
          first_of_form.emplace(schema::postgres::canonical_sql(condition), condition).first;
      disagreements.push_back(condition + " IS DISTINCT FROM " + first->second);
    }
  }
  EXPECT_GT(first_of_form.size(), 150U);
  EXPECT_EQ(original.execute("SELECT count(*) FROM generate_series(-3, 8) n, "
                             "unnest('{a,b,c,AND,NULL}'::varchar[]) v WHERE " +
                             join(disagreements, " OR ")),
            "0");
}

TEST(PostgresProperties, OrderOfCreationLocaleAndZoneChangeNoByte) {
  const std::string base =
      "CREATE TABLE t (n integer, at timestamptz DEFAULT '2024-03-01 12:00+00', "
      "span interval DEFAULT '-1 day 2 hours', day date DEFAULT '2024-02-03', r float8 DEFAULT "
      "'0.1');";
  std::vector<std::string> statements{
      "CREATE TABLE \"Zebra\" (id serial PRIMARY KEY)",
      "CREATE TABLE ähre (id integer)",
      "CREATE TYPE e AS ENUM ('b', 'a')",
      "CREATE INDEX i ON t (n)",
      "CREATE INDEX \"I\" ON t (at)",
      "GRANT SELECT ON t TO pg_monitor",
      "GRANT INSERT ON t TO PUBLIC",
      "GRANT DELETE ON t TO pg_monitor",
      "CREATE VIEW v AS SELECT n FROM t WHERE at > '2020-01-01 00:00+00'",
      "CREATE FUNCTION f(integer) RETURNS integer RETURN 1",
      "CREATE FUNCTION f(text) RETURNS integer RETURN 2",
      "ALTER TABLE t ADD CONSTRAINT c CHECK (n > 0)",
      "CREATE EXTENSION citext",
      "CREATE PUBLICATION p FOR TABLE t"};
  const Database empty("postgres");
  const auto outputs = [&](const Database& database, const Launch& launch) {
    return run_checked(lockstep_command({"schema", "snapshot", database.url()}), launch) +
           schema_diff(empty.url(), database.url(), {"--format=sql"}, launch).out;
  };
  const std::string expected = outputs(Database("postgres", base + join(statements, ";")), {});
  std::mt19937 random(20240229);
  for (const char* zone : {"Asia/Kathmandu", "America/St_Johns", "Pacific/Chatham"}) {
    std::ranges::shuffle(statements, random);
    const Database database("postgres", base + join(statements, ";"));
    for (const std::string& setting :
         {fmt::format("TimeZone = '{}'", zone), std::string("DateStyle = 'German'"),
          std::string("IntervalStyle = 'sql_standard'"), std::string("quote_all_identifiers = on"),
          std::string("search_path = pg_catalog, public")}) {
      database.execute("ALTER DATABASE " + database.name() + " SET " + setting);
    }
    EXPECT_EQ(outputs(database, {.environment = {std::string("TZ=") + zone, "LC_ALL=POSIX",
                                                 "PGCLIENTENCODING=LATIN1"}}),
              expected);
  }
}

}  // namespace
}  // namespace lockstep::test
