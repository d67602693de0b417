// A repair writes the source's values, or nothing.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "base/utf8.h"
#include "support/repair.h"

namespace lockstep::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* kKeyed = "  t: {SIDES, key: k}";

// A PostgreSQL source column, with one value that the target's column can hold and others that it
// would change or refuse.
struct Narrowing {
  std::string source_type;
  std::string target_type;
  std::string fits;
  std::vector<std::string> misfits;
};

std::vector<Narrowing> narrowings_on(const std::string& server) {
  if (server == "sqlite") {
    return {{"text", "text NOT NULL ON CONFLICT REPLACE DEFAULT 'x'", "a", {"NULL"}},
            {"text", "string", "a", {"007", "1e3"}},
            {"numeric", "decimal", "1.5", {"0.12345678901234567891", "1e30 + 1"}},
            {"bigint", "real", "3", {"9007199254740993"}}};
  }
  std::vector<Narrowing> both{{"text", "date", "2024-02-29", {"now", "03/04/05", "2024-02-30", ""}},
                              {"text", "time(0)", "01:02:03", {"now", "01:02:03.5"}},
                              {"timestamp", "date", "2024-02-29", {"2024-02-29 01:00"}},
                              {"numeric", "decimal(4, 1)", "999.9", {"1.25", "1000"}},
                              {"numeric", "smallint", "-32768", {"1.5", "32768"}},
                              {"text", "integer NOT NULL", "12", {"12 monkeys", "NULL"}},
                              {"text", "varchar(2)", "éé", {"abc", "ab "}},
                              {"text", "char(3)", "a", {"a "}},
                              {"float8", "float4", "0.5", {"0.1234567890123", "1e300"}},
                              {"text", "json", "[1]", {"[1"}}};
  const std::vector<Narrowing> own =
      server == "postgres"
          ? std::vector<Narrowing>{{"text", "timestamptz", "2024-01-01 00:00Z", {"now", "today"}},
                                   {"text", "boolean", "true", {"yes", "2"}},
                                   {"text", "interval", "1 day", {"1 d", "soon"}},
                                   {"text", "mood", "ok", {"OK"}},
                                   {"int", "positive", "1", {"-1"}},
                                   {"numeric[]", "numeric(3, 1)[]", "{1.5}", {"{1.25}"}},
                                   {"text", "name", "a", {std::string(64, 'a')}}}
          : std::vector<Narrowing>{
                {"text", "enum('a', 'it''s,', 'b\\\\')", "it''s,", {"2", "A", "c", "b"}},
                {"text", "set('a', 'b')", "a,b", {"b,a", "a,a", "3"}},
                {"int", "year", "1901", {"5", "1900"}},
                {"int", "tinyint unsigned", "255", {"-1", "256"}},
                {"numeric", "bigint unsigned", "18446744073709551615", {"18446744073709551616"}},
                {"int", "bit(3)", "7", {"8"}},
                {"float8", "double(5, 2)", "1.25", {"1.255", "1000", "NaN"}},
                {"bytea", "binary(2)", "ab", {"a", "abc"}},
                {"text", "varchar(3) CHARACTER SET latin1", "é", {"ж"}},
                {"text", "tinytext", "a", {std::string(256, 'a')}},
                {"timestamptz", "timestamp NULL", "2024-01-01 00:00Z", {"1960-01-01", "infinity"}},
                {"timestamp", "datetime", "2024-01-01", {"2024-01-01 00:00:00.5", "12024-01-01"}}};
  both.insert(both.end(), own.begin(), own.end());
  return both;
}

class RepairValues : public testing::TestWithParam<std::tuple<std::string, Way>> {
 protected:
  static const std::string& server() { return std::get<0>(GetParam()); }

  static std::string repair(const Database& source, const Database& target,
                            const std::string& mappings = kKeyed) {
    return run_and_repair(Workplace(source, target, mappings), target, std::get<1>(GetParam()));
  }
};

TEST_P(RepairValues, WhatAColumnWouldChangeOrRefuseIsLeftOut) {
  std::string source_sql;
  std::string target_sql = server() == "postgres"
                               ? "CREATE TYPE mood AS ENUM ('ok'); CREATE DOMAIN "
                                 "positive int CHECK (VALUE > 0);"
                               : "";
  std::string mappings;
  const std::vector<Narrowing> narrowings = narrowings_on(server());
  for (size_t i = 0; i < narrowings.size(); ++i) {
    const Narrowing& each = narrowings[i];
    source_sql +=
        fmt::format("CREATE TABLE t{0} (k int, v {1}); INSERT INTO t{0} VALUES (0, '{2}')", i,
                    each.source_type, each.fits);
    for (size_t k = 0; k < each.misfits.size(); ++k) {
      const std::string& value = each.misfits[k];
      const bool is_sql = value == "NULL" || contains(value, " + ");
      source_sql += fmt::format(", ({}, {})", k + 1, is_sql ? value : enclose(value, '\''));
    }
    source_sql += ';';
    target_sql += fmt::format("CREATE TABLE t{} (k int PRIMARY KEY, v {});", i, each.target_type);
    mappings += fmt::format("  t{}: {{SIDES, key: k}}\n", i);
  }
  const Database target(server(), target_sql);
  const std::string printed = repair(Database("postgres", source_sql), target, mappings);
  for (size_t i = 0; i < narrowings.size(); ++i) {
    EXPECT_EQ(target.execute(fmt::format("SELECT k FROM t{}", i)), "0")
        << narrowings[i].target_type;
    EXPECT_THAT(printed, HasSubstr(fmt::format("t{}: left out as the source has", i)));
  }
}

TEST_P(RepairValues, ANullKeyGetsNoInventedId) {
  const std::map<std::string, std::string> keys{{"postgres", "serial PRIMARY KEY"},
                                                {"sqlite", "INTEGER PRIMARY KEY"},
                                                {"mariadb", "int AUTO_INCREMENT PRIMARY KEY"},
                                                {"mysql84", "int AUTO_INCREMENT NULL UNIQUE"}};
  const Database source("sqlite",
                        "CREATE TABLE t (k int, v int); INSERT INTO t VALUES (NULL, 1), (0, 2)");
  const Database target(server(), "CREATE TABLE t (k " + keys.at(server()) + ", v int)");
  EXPECT_THAT(repair(source, target), HasSubstr("cannot hold: 1 row (k=NULL)"));
  EXPECT_EQ(target.execute("SELECT k * 10 + v FROM t"), "2");
}

TEST_P(RepairValues, RoundingIsWrittenWhereTheMappingAllowsIt) {
  const Database source("postgres",
                        "CREATE TABLE t (k int, n numeric, i numeric, at timestamp, e text);"
                        "INSERT INTO t VALUES (1, 1.239, 2.5, '2024-01-01 00:00:00.6', '')");
  const Database target(
      server(), fmt::format("CREATE TABLE t (k int, n decimal(5, 2), i int, at {}(0), e int)",
                            server() == "postgres" ? "timestamp" : "datetime"));
  const Workplace work(
      source, target,
      "  t: {SIDES, key: k, fields: {n: {numeric_scale: 2}, i: {numeric_scale: 0}, "
      "at: {tolerance: 0.5}, e: {empty_is_null: true}}}");
  run_and_repair(work, target, std::get<1>(GetParam()));
  EXPECT_EQ(work.summary({"run"}), server() == "sqlite" ? "match" : "match\nwithin_tolerance 1");
}

TEST_P(RepairValues, AnHourThatTheClockSkippedIsWrittenAsItIs) {
  const Database source(
      "postgres",
      "CREATE TABLE t (k int, at timestamp); INSERT INTO t VALUES (1, '2024-03-31 "
      "02:30'), (2, '2024-03-31 02:30')");
  const Database target(
      server(),
      fmt::format("CREATE TABLE t (k int, at {}); INSERT INTO t VALUES (2, '2024-03-31 03:30:00')",
                  server() == "postgres" ? "timestamp" : "datetime"));
  repair(source, target,
         "  t: {key: k, source: {connection: a, timezone: Europe/Berlin}, target: {connection: b, "
         "timezone: Europe/Berlin}}");
  EXPECT_EQ(target.execute("SELECT at FROM t"), "2024-03-31 02:30:00\n2024-03-31 02:30:00");
}

TEST_P(RepairValues, NoControlCharacterIsPrinted) {
  const std::string quote = server() == "postgres" || server() == "sqlite" ? "\"" : "`";
  const Database source(
      "sqlite",
      "CREATE TABLE t (k int, v text); INSERT INTO t VALUES (1, 'a' || char(155, "
      "8, 27, 13, 8238)); CREATE TABLE odd (k int, \"a\x1b[2J\" int); INSERT INTO "
      "odd VALUES (1, 7)");
  const Database target(
      server(),
      fmt::format("CREATE TABLE t (k int, v text); CREATE TABLE odd (k int, {0}a\x1b[2J{0} int)",
                  quote));
  const Workplace work(source, target, "  t: {SIDES, key: k}\n  odd: {SIDES, key: k}");
  const std::string printed = run_and_repair(work, target, std::get<1>(GetParam()));
  EXPECT_EQ(printable_lines(printed), printed);
  if (contains(printed, "write the script to a file")) {
    EXPECT_EQ(server(), "sqlite");
    work.run({"repair", "1", "-o", "repair.sql"});
    target.execute(work.read("repair.sql"));
  }
  EXPECT_EQ(work.summary({"run"}), "match");
}

INSTANTIATE_TEST_SUITE_P(Targets, RepairValues,
                         testing::Combine(testing::Values("postgres", "mariadb", "mysql84",
                                                          "sqlite"),
                                          testing::Values(Way::apply, Way::script)),
                         [](const auto& each) {
                           return std::get<0>(each.param) +
                                  (std::get<1>(each.param) == Way::apply ? "_apply" : "_script");
                         });

std::string apply(const Database& source, const Database& target,
                  const std::string& mappings = kKeyed) {
  return run_and_repair(Workplace(source, target, mappings), target, Way::apply);
}

TEST(RepairValue, AKeyThatWouldBeRoundedIsNotInsertedAsAnother) {
  const Database source("postgres", "CREATE TABLE t (k time); INSERT INTO t VALUES ('00:00:00.5')");
  for (const char* server : {"postgres", "mariadb"}) {
    const Database target(server, "CREATE TABLE t (k time(0) PRIMARY KEY)");
    EXPECT_THAT(apply(source, target), HasSubstr("cannot hold: 1 row"));
    EXPECT_EQ(target.execute("SELECT count(*) FROM t"), "0");
  }
}

TEST(RepairValue, TheSessionsModeDoesNotMakeEmptyTextNull) {
  const Database source("sqlite", "CREATE TABLE t (k int, v text); INSERT INTO t VALUES (1, '')");
  const Database target("mariadb", "CREATE TABLE t (k int, v text)");
  const Workplace work(source, target, kKeyed);
  work.run({"run"});
  target.execute("SET sql_mode = 'EMPTY_STRING_IS_NULL';" + work.run({"repair", "1"}).out);
  EXPECT_EQ(target.execute("SELECT length(v) FROM t; TRUNCATE t"), "0");

  const TemporaryFolder home;
  write_file(home.file(".my.cnf"),
             "[client]\ninit-command=\"SET sql_mode='EMPTY_STRING_IS_NULL'\"\n");
  Launch launch = work.launch();
  launch.environment = {"HOME=" + home.path()};
  EXPECT_EQ(run_lockstep({"repair", "1", "--apply"}, launch).code, 0);
  EXPECT_EQ(target.execute("SELECT length(v) FROM t"), "0");
}

TEST(RepairValue, ASkippedTimeIsNotWrittenAsAnInstant) {
  for (const std::string server : {"postgres", "sqlite"}) {
    const Database source(server,
                          "CREATE TABLE t (k int, at timestamp); INSERT INTO t VALUES (1, "
                          "'2024-03-31 02:30:00'), (2, '2024-03-31 03:30:00')");
    const Database target("postgres", "CREATE TABLE t (k int, at timestamptz)");
    EXPECT_THAT(apply(source, target,
                      "  t: {key: k, source: {connection: a, timezone: Europe/Berlin}, target: "
                      "{connection: b}}"),
                HasSubstr("a time that its clock skipped"));
    EXPECT_EQ(target.execute("SELECT k, at AT TIME ZONE 'UTC' FROM t"), "2|2024-03-31 01:30:00");
  }
}

TEST(RepairValue, TheSecondOfTwoEqualHoursIsLeftOut) {
  const Database source("postgres",
                        "CREATE TABLE t (k int, at timestamptz); INSERT INTO t VALUES (1, "
                        "'2024-10-27 00:30Z'), (2, '2024-10-27 01:30Z')");
  const Database target("postgres", "CREATE TABLE t (k int, at timestamp)");
  apply(source, target,
        "  t: {key: k, source: {connection: a}, target: {connection: b, timezone: Europe/Berlin}}");
  EXPECT_EQ(target.execute("SELECT * FROM t"), "1|2024-10-27 02:30:00");
}

TEST(RepairValue, ARowThatATriggerAltersIsNotKept) {
  const Database source("sqlite",
                        "CREATE TABLE t (k int, v text); INSERT INTO t VALUES (1, 'a'), "
                        "(2, 'B'), (3, 'c'), (4, 'D'), (50, 'E')");
  const std::string table =
      "CREATE TABLE t (k int PRIMARY KEY, v text); INSERT INTO t VALUES (3, 'old'), (4, 'old');";
  const std::map<std::string, std::string> triggers{
      {"postgres", R"(CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
           UPDATE t SET k = k % 45, v = upper(v) WHERE k = new.k AND (k > 45 OR v <> upper(v)); RETURN NULL; END $$;
         CREATE CONSTRAINT TRIGGER late AFTER INSERT OR UPDATE ON t DEFERRABLE FOR EACH ROW EXECUTE FUNCTION f())"},
      {"mariadb",
       "CREATE TRIGGER i BEFORE INSERT ON t FOR EACH ROW SET new.v = upper(new.v), new.k = new.k % "
       "45;"
       "CREATE TRIGGER u BEFORE UPDATE ON t FOR EACH ROW SET new.v = upper(new.v)"},
      {"sqlite",
       "CREATE TRIGGER i AFTER INSERT ON t BEGIN UPDATE t SET k = k % 45, v = upper(v) WHERE k = "
       "new.k; END;"
       "CREATE TRIGGER u AFTER UPDATE ON t BEGIN UPDATE t SET v = upper(v) WHERE k = new.k; END"}};
  for (const auto& [server, trigger] : triggers) {
    const Database target(server, table + trigger);
    EXPECT_THAT(apply(source, target),
                AllOf(HasSubstr("'v' read back as another value than the source's (if a trigger "
                                "sets it, exclude it): 2 rows (the first is k=1)"),
                      HasSubstr("under their own key and within the target's filter: 1 row (k=50)"),
                      HasSubstr("wrote and read back 2 rows")));
    EXPECT_EQ(target.execute("SELECT v FROM t ORDER BY k"), "B\nold\nD") << server;
  }
}

TEST(RepairValue, ARowThatWouldLandOutsideTheFilterIsNotKept) {
  const Database source("sqlite", "CREATE TABLE t (k int); INSERT INTO t VALUES (1)");
  const Database target("postgres", "CREATE TABLE t (k int, site int DEFAULT 2)");
  apply(source, target,
        "  t: {key: k, source: {connection: a}, target: {connection: b, where: site = 1}}");
  EXPECT_EQ(target.execute("SELECT count(*) FROM t"), "0");
}

TEST(RepairValue, ASequenceThatIsOvertakenIsNamedWithItsRemedy) {
  const Database source("sqlite", "CREATE TABLE t (k int); INSERT INTO t VALUES (1), (2), (3)");
  const Database target("postgres",
                        "CREATE TABLE t (k int GENERATED ALWAYS AS IDENTITY PRIMARY KEY);"
                        "INSERT INTO t DEFAULT VALUES; INSERT INTO t DEFAULT VALUES");
  const Workplace work(source, target, kKeyed);
  work.run({"run"});
  const std::string script = work.run({"repair", "1"}).out;
  EXPECT_EQ(work.summary({"repair", "1", "--apply"}),
            "match\nnotice SEQUENCE_BEHIND\nnotice REPAIRED");
  const size_t remedy = script.find("SELECT setval");
  target.execute(script.substr(remedy, script.find(" [SEQUENCE_BEHIND]") - remedy));
  EXPECT_EQ(target.execute("INSERT INTO t DEFAULT VALUES RETURNING k"), "4");

  target.execute("DELETE FROM t WHERE k = 2");
  EXPECT_THAT(apply(source, target), Not(HasSubstr("SEQUENCE_BEHIND")));

  const Database mariadb("mariadb", "CREATE SEQUENCE s; CREATE TABLE t (k int DEFAULT nextval(s))");
  EXPECT_THAT(apply(source, mariadb), HasSubstr("SEQUENCE_BEHIND"));
}

TEST(RepairValue, WideRowsAndLongTextsFitSqlitesExpressions) {
  std::vector<std::string> columns;
  for (int i = 0; i < 1500; ++i) {
    columns.push_back(fmt::format("c{} DEFAULT {}", i, i));
  }
  const std::string table = "CREATE TABLE t (k int PRIMARY KEY, " + join(columns, ", ") + ");";
  const std::string lines = "replace(hex(zeroblob(3000)), '00', 'a' || char(10))";
  const Database source("sqlite", table + "INSERT INTO t (k, c1) VALUES (1, " + lines + ")");
  const Database target("sqlite", table + "INSERT INTO t (k, c2) VALUES (2, " + lines + ")");
  EXPECT_THAT(apply(source, target), HasSubstr("wrote and read back 2 rows"));
}

TEST(RepairValue, EveryArrayIsSpeltValidly) {
  const std::string table =
      "CREATE TABLE t (k int PRIMARY KEY, b box[], n numeric[], j jsonb[], s text[], y bytea[]);";
  const std::string values = R"('{(1,1),(0,0);(3,3),(2,2)}', '[0:1][2:2]={{1e400},{1.50}}',
      ARRAY['{"a": [1]}', '"x"', 'null', NULL]::jsonb[], ARRAY['a,"\', 'NULL', NULL], '{"\\x00"}')";
  const std::string other = "'{(9,9),(0,0);(3,3),(2,2)}', '{2e400,1.50}', '{1}', '{}', '{}'";
  const Database source("postgres",
                        fmt::format("{0} INSERT INTO t VALUES (1, {1}), (2, {1})", table, values));
  const Database target(
      "postgres", fmt::format("{} INSERT INTO t VALUES (2, {}), (3, {})", table, other, values));
  EXPECT_THAT(apply(source, target), HasSubstr("wrote and read back 3 rows"));
  EXPECT_EQ(target.execute("SELECT * FROM t ORDER BY k"),
            source.execute("SELECT * FROM t ORDER BY k"));
}

}  // namespace
}  // namespace lockstep::test
