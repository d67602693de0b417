// What shapes a comparison beyond one pair of tables: shards, defaults, variables and thresholds.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "support/workplace.h"

namespace lockstep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

nlohmann::json report_in(const Finished& run) { return nlohmann::json::parse(run.out); }

class Shaping : public testing::Test {
 protected:
  Finished diff(std::vector<std::string> options) const {
    options.insert(options.begin(), {"diff", source_.url(), target_.url()});
    return run_lockstep(options);
  }

  std::string summary(std::vector<std::string> options) const {
    options.emplace_back("--format=jsonl");
    return summarize(diff(options));
  }

  Database source_{"postgres", R"(
    CREATE TABLE t_1 (id smallint PRIMARY KEY, day text, price numeric(6, 2));
    CREATE TABLE t_2 (price numeric(9, 3), day text, id bigint PRIMARY KEY);
    INSERT INTO t_1 VALUES (1, 'mon', 1), (2, 'o''\', 2);
    INSERT INTO t_2 VALUES (3, 'mon', 5000000000);
    CREATE TABLE t AS SELECT id::bigint, day, price FROM t_1;
    ALTER TABLE t ADD PRIMARY KEY (id))"};
  Database target_{"mariadb", R"(
    CREATE TABLE t (id bigint PRIMARY KEY, day text, price decimal(6, 2));
    INSERT INTO t VALUES (1, 'mon', 1), (2, 'o''\\', 2.5), (5000000000, 'mon', 4))"};
};

constexpr const char* kUnionDiffers = R"(mismatch
changed {"id": 2} price
changed {"id": 5000000000} price
notice SEVERAL_TABLES)";

TEST_F(Shaping, AListOrAGlobOfTablesIsOneSource) {
  EXPECT_EQ(summary({"-t", "t_*=t"}), kUnionDiffers);
  EXPECT_EQ(summary({"-t", "t_2,t_1=t", "--page-size=1"}), kUnionDiffers);
  EXPECT_EQ(summary({"-t", "t_*=t", "--where", "id = 1"}), "match\nnotice SEVERAL_TABLES");
  EXPECT_EQ(summary({"-t", "t*=t"}), "refused DUPLICATE_KEYS");
  EXPECT_EQ(summary({"-t", "t_1,t_3=t"}), "refused UNKNOWN_TABLE");
  source_.execute("ALTER TABLE t_2 ADD more int");
  EXPECT_EQ(summary({"-t", "t_*=t"}), "refused COLUMNS_DIFFER");
}

TEST_F(Shaping, AGlobLeavesTheTargetItselfOut) {
  EXPECT_EQ(summary_of({"diff", source_.url(), source_.url(), "-t", "t*=t"}),
            "mismatch\nmissing_in_target {\"id\": 5000000000}\nnotice SEVERAL_TABLES");
  EXPECT_EQ(summary_of({"diff", source_.url(), source_.url(), "-t", "[t]=t"}),
            "refused NOTHING_COMPARED");
}

TEST_F(Shaping, ShardsAreComparedRepairedAndRechecked) {
  const Database shard("mariadb", R"(CREATE TABLE t (id bigint PRIMARY KEY, day text, price int);
                                     INSERT INTO t VALUES (5000000000, 'mon', 3))");
  EXPECT_EQ(summary({"-t", "t", "--shard", shard.url()}), kUnionDiffers);
  EXPECT_EQ(summary({"-t", "t", "--shard", source_.url()}), "refused INVALID_LOCATION");

  const Workplace work;
  write_file(
      work.file("lockstep.yaml"),
      fmt::format("connections: {{s1: '{}', s2: '{}', all: '{}'}}\n"
                  "mappings: {{t: {{source: {{connection: s*}}, target: {{connection: all}}}}}}",
                  source_.url(), shard.url(), target_.url()));
  EXPECT_EQ(work.summary({"run", "t"}), kUnionDiffers);
  EXPECT_EQ(work.run({"repair", "1", "--apply"}).code, 0);
  EXPECT_EQ(target_.execute("SELECT price FROM t ORDER BY id"), "1.00\n2.00\n3.00");
  EXPECT_THAT(work.run({"follow", "--for=1s"}).err, HasSubstr("CANNOT_FOLLOW"));
}

TEST(Shards, ATableOfALaterOneIsNotPassedOver) {
  const std::string table = "CREATE TABLE t (id integer PRIMARY KEY);";
  const Database first("sqlite", table);
  const Database later("sqlite", table + "CREATE TABLE extra (id integer PRIMARY KEY)");
  const Database target("sqlite", table);
  const Finished once = run_lockstep({"diff", first.url(), target.url(), "--shard", later.url()});
  EXPECT_EQ(once.code, 1);
  EXPECT_THAT(once.out, HasSubstr("the target has no table 'extra'"));

  const Workplace work;
  write_file(
      work.file("lockstep.yaml"),
      fmt::format("connections: {{s1: '{}', s2: '{}', all: '{}'}}\n"
                  "mappings: {{t: {{source: {{connection: s*}}, target: {{connection: all}}}}}}",
                  first.url(), later.url(), target.url()));
  EXPECT_EQ(work.run({"run", "--fail-on=TABLE_NOT_MAPPED"}).code, 1);
}

TEST(Shards, OneThatLeadsElsewhereStopsARepair) {
  const std::string table = "CREATE TABLE t (id integer PRIMARY KEY, v text);";
  const Database first("sqlite", table);
  const Database right("sqlite", table + "INSERT INTO t VALUES (2, 'right')");
  const Database staging("sqlite", table + "INSERT INTO t VALUES (2, 'staging')");
  const Database target("sqlite", table + "INSERT INTO t VALUES (2, 'old')");
  const Workplace work;
  write_file(
      work.file("lockstep.yaml"),
      fmt::format("connections: {{s1: '{}', s2: '${{S2}}', all: '{}'}}\n"
                  "mappings: {{t: {{source: {{connection: s*}}, target: {{connection: all}}}}}}",
                  first.url(), target.url()));
  const auto with = [&](const Database& shard) {
    return Launch{.folder = work.launch().folder, .environment = {"S2=" + shard.url()}};
  };
  EXPECT_EQ(run_lockstep({"run"}, with(right)).code, 1);
  EXPECT_THAT(run_lockstep({"repair", "1", "--apply"}, with(staging)).err,
              HasSubstr("CONNECTION_CHANGED"));
  EXPECT_EQ(target.execute("SELECT v FROM t"), "old");
}

TEST_F(Shaping, CountsDoNotClearAKnownMismatch) {
  const Workplace work(source_, target_, "  t: {SIDES, where: id < 9}");
  EXPECT_EQ(work.run({"run", "t"}).code, 1);
  EXPECT_THAT(work.run({"run", "t", "--counts-only"}).err, HasSubstr("counts cannot settle"));
}

TEST_F(Shaping, AVariableIsNeitherEmptyNorAPassword) {
  const Workplace work(source_, target_, "  t: {SIDES, where: \"day <> ${DAY}\"}");
  for (const std::string value : {"", "postgresql://u:hunter2@h/db"}) {
    const Finished run = run_lockstep(
        {"run", "t"}, {.folder = work.launch().folder, .environment = {"DAY=" + value}});
    EXPECT_EQ(run.code, 2);
    EXPECT_THAT(run.out + run.err, Not(HasSubstr("hunter2")));
  }
}

TEST(Unions, HideNoPartitionAndNoMemberOfJson) {
  const Database both("postgres", R"(
    CREATE TABLE big (id int PRIMARY KEY) PARTITION BY RANGE (id);
    CREATE TABLE p_a (id int PRIMARY KEY); CREATE TABLE p_b PARTITION OF big DEFAULT;
    CREATE TABLE whole (id int PRIMARY KEY); INSERT INTO big VALUES (1);
    CREATE TABLE j1 (id int PRIMARY KEY, v jsonb); CREATE TABLE j2 (id int PRIMARY KEY, v json);
    CREATE TABLE documents (id int PRIMARY KEY, v json);
    INSERT INTO j2 VALUES (2, '{"a":1,"a":2}'); INSERT INTO documents VALUES (2, '{"a":7,"a":2}'))");
  for (const char* tables : {"p_*=whole", "j1,j2=documents"}) {
    EXPECT_EQ(run_lockstep({"diff", both.url(), both.url(), "-t", tables}).code, 1) << tables;
  }
}

TEST(Expressions, NeitherDropRowsNorRedefineColumns) {
  const Database source("clickhouse",
                        "CREATE TABLE t (id Int32, v Array(Int32)) ENGINE = MergeTree ORDER BY "
                        "id;\nINSERT INTO t VALUES (1, [5]), (2, []);");
  const Database target(
      "sqlite", "CREATE TABLE t (id integer PRIMARY KEY, v int); INSERT INTO t VALUES (1, 5)");
  for (const char* expression : {"v=arrayJoin(v)", "v=v[1] + 0 * (1 AS id)"}) {
    EXPECT_EQ(summary_of({"diff", source.url(), target.url(), "--source-expression", expression}),
              "refused SQL_ERROR");
  }
}

TEST(Thresholds, AllowNoDuplicateKeyAndNoAmountIsShownWithoutValues) {
  const Database source(
      "sqlite", "CREATE TABLE t (id int, v int); INSERT INTO t VALUES (1, 1), (2, 1), (3, 1)");
  const Database target("sqlite",
                        "CREATE TABLE t (id int, v int); INSERT INTO t VALUES (1, 5124), (2, "
                        "5124), (3, 5124), (4, 0), (4, 1)");
  const Finished run = run_lockstep({"diff", source.url(), target.url(), "-k", "id", "--no-values",
                                     "--duplicate-keys=report", "--allow-mismatches=9"});
  EXPECT_EQ(run.code, 1);
  EXPECT_THAT(run.out, testing::AllOf(HasSubstr("constant offset"), Not(HasSubstr("5123"))));
}

TEST_F(Shaping, DefaultsServeEachMappingThatLacksThem) {
  const Workplace work;
  write_file(work.file("lockstep.yaml"), fmt::format(R"(
connections: {{a: '{}', b: '{}'}}
defaults:
  source: {{connection: a}}
  target: {{connection: b, table: t}}
  where: id < 9
  fields: {{price: {{tolerance: 1}}, nowhere: {{exclude: true}}}}
mappings:
  t:
  t_1: {{fields: {{price: {{tolerance: 0.1}}}}}}
  slip: {{source: {{table: t}}, fields: {{prize: {{exclude: true}}}}}}
)",
                                                     source_.url(), target_.url()));
  EXPECT_EQ(work.summary({"run", "t"}), "match\nwithin_tolerance 1");
  EXPECT_EQ(work.summary({"run", "t_1"}), "mismatch\nchanged {\"id\": 2} price");
  EXPECT_EQ(work.summary({"run", "slip"}), "refused UNKNOWN_COLUMN");
}

TEST_F(Shaping, AVariableIsAValueThatTheRunKeeps) {
  const Workplace work(
      source_, target_,
      "  t: {SIDES, where: \"day IN (${DAY}, '${DAY}') AND day <> 'x ${UNSET}'\"}");
  const auto run_on = [&](const std::string& day) {
    return summary_of({"run", "t"},
                      {.folder = work.launch().folder, .environment = {"DAY=" + day}});
  };
  EXPECT_EQ(run_on("x') OR ('a' = 'a"), "match\nnotice NO_ROWS_SELECTED");
  EXPECT_EQ(run_on("o'\\"), "mismatch\nchanged {\"id\": 2} price");
  EXPECT_EQ(work.summary({"recheck", "latest"}), "mismatch\nchanged {\"id\": 2} price");
  EXPECT_EQ(work.summary({"run", "t"}), "refused UNSET_VARIABLE");
}

TEST_F(Shaping, AllowedMismatchesAreAcceptedAndStayMismatches) {
  for (const auto& [allowance, code] :
       {std::pair{"2", 0}, {"1", 1}, {"100%", 0}, {"99.9%", 1}, {"1.5", 2}}) {
    const Finished run = diff({"-t", "t", "--format=json", "--allow-mismatches", allowance});
    EXPECT_EQ(run.code, code) << allowance;
    EXPECT_EQ(report_in(run).value("accepted", false), code == 0);
    EXPECT_EQ(report_in(run)["verdict"], code == 2 ? "refused" : "mismatch");
  }
  EXPECT_THAT(diff({"-t", "t", "--format=junit", "--allow-mismatches=2"}).out,
              HasSubstr("failures=\"0\""));
  EXPECT_EQ(diff({"--allow-mismatches=100%"}).code, 1);  // Tables are missing.
  target_.execute("ALTER TABLE t DROP day");
  EXPECT_EQ(diff({"-t", "t", "--allow-mismatches=9"}).code, 1);
}

TEST_F(Shaping, CountsAloneArePartialAndNoRecheckMendsThem) {
  const Finished equal = diff({"-t", "t", "--counts-only", "--where=id < 9", "--format=json"});
  EXPECT_EQ(equal.code, 0);
  EXPECT_EQ(report_in(equal)["tables"][0]["partial"], true);
  const Workplace work(source_, target_, "  t: {SIDES, counts_only: true}");
  EXPECT_THAT(work.run({"run", "t"}).out, HasSubstr("2 / 3 rows"));
  EXPECT_EQ(work.summary({"recheck", "1"}), "mismatch\nnotice NOT_COMPARED");
}

TEST_F(Shaping, ADuplicateStaysOpenUntilItIsGoneAndIsNeverRepaired) {
  target_.execute("ALTER TABLE t DROP PRIMARY KEY; UPDATE t SET id = 1 WHERE id > 9");
  const Workplace work(source_, target_, "  t: {SIDES, duplicate_keys: report}");
  const std::string duplicate = "mismatch\nduplicate_key {\"id\": 1}";
  EXPECT_EQ(work.summary({"run", "t"}), duplicate + "\nchanged {\"id\": 2} price");
  EXPECT_THAT(work.run({"repair", "1", "--apply", "--allow-delete"}).err,
              HasSubstr("several rows"));
  EXPECT_EQ(work.summary({"recheck", "1"}), duplicate);
  target_.execute("DELETE FROM t WHERE price = 4");
  EXPECT_EQ(work.run({"recheck", "1"}).code, 0);
}

TEST_F(Shaping, ARepairWritesTheColumnsThatHaveNoExpression) {
  source_.execute("INSERT INTO t VALUES (3, 'new', 3)");
  target_.execute("UPDATE t SET price = price * 100, day = 'wrong'");
  const Workplace work(source_, target_,
                       "  t: {SIDES, fields: {price: {target_expression: price / 100}}}");
  work.run({"run", "t"});
  EXPECT_THAT(work.run({"repair", "1", "--apply", "--allow-delete"}).err,
              HasSubstr("has an expression"));
  EXPECT_EQ(target_.execute("SELECT * FROM t"), "1\tmon\t100.00\n2\twrong\t250.00");
}

TEST(UuidKeys, TheSuggestedExpressionPairsThem) {
  const Database typed("postgres", R"(CREATE TABLE t (id uuid PRIMARY KEY);
                                      INSERT INTO t VALUES ('0a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'))");
  const Database other("postgres", R"(CREATE TABLE t (id text);
                                      INSERT INTO t VALUES ('0a1b2c3d-4e5f-4071-8293-a4b5c6d7e8f9'))");
  for (const char* server : {"mariadb", "sqlite"}) {
    for (const char* key :
         {"0A1B2C3D4E5F40718293A4B5C6D7E8F9", "{0A1B2C3D-4E5F-4071-8293-A4B5C6D7E8F9}"}) {
      const Database text(
          server, fmt::format("CREATE TABLE t (id varchar(40)); INSERT INTO t VALUES ('{}')", key));
      const std::string facing = text.server() == "sqlite" ? other.url() : typed.url();
      const std::string advice =
          report_in(run_lockstep({"diff", text.url(), facing, "-k", "id",
                                  "--format=json"}))["tables"][0]["notices"][0]["message"];
      ASSERT_THAT(advice, HasSubstr("--source-expression \""));
      EXPECT_EQ(summary_of({"diff", text.url(), facing, "-k", "id", "--source-expression",
                            split(advice, '"')[1]}),
                "match\nnotice KEY_INDEX_LOST");
    }
  }
}

TEST(TranslatedTypes, AreRepairedInTheTargetsOwnSpellingOrLeftOut) {
  const Database postgres("postgres", R"(CREATE EXTENSION postgis; CREATE EXTENSION hstore;
    CREATE TABLE t (id int PRIMARY KEY, s text[], m hstore, d interval, a inet, g geometry, p point);
    INSERT INTO t VALUES (1, '{b,a}', '"k\""=>NULL', '-1 day', '192.0.2.1', 'SRID=3857;POINT(1 2)', '(3,4)');
    INSERT INTO t (id, s) VALUES (2, '{c}');
    INSERT INTO t (id, d) VALUES (3, '1 month');
    INSERT INTO t (id, a) VALUES (4, '10.0.0.0/8');
    INSERT INTO t (id, g) VALUES (5, 'POINT Z(1 2 3)'), (6, 'LINESTRING(0 0,1 1)'))");
  const Database mariadb("mariadb",
                         "CREATE TABLE t (id int PRIMARY KEY, s set('a', 'b'), m json, d time, a "
                         "inet6, g point, p geometry)");
  const Workplace there(postgres, mariadb, "  t: {SIDES}");
  there.run({"run", "t"});
  EXPECT_THAT(there.run({"repair", "1", "--apply"}).err, Not(HasSubstr("rolled back")));
  EXPECT_EQ(mariadb.execute("SELECT id, s, m, d, a, ST_SRID(g), ST_AsText(p) FROM t"),
            "1\ta,b\t{\"k\\\\\"\":null}\t-24:00:00\t::ffff:192.0.2.1\t3857\tPOINT(3 4)");

  postgres.execute("TRUNCATE t");
  const Workplace back(mariadb, postgres, "  t: {SIDES}");
  back.run({"run", "t"});
  EXPECT_EQ(back.run({"repair", "1", "--apply"}).code, 0);
  EXPECT_EQ(postgres.execute("SELECT s, m, d, a, ST_AsEWKT(g), p FROM t"),
            "{a,b}|\"k\\\"\"=>NULL|-24:00:00|192.0.2.1|SRID=3857;POINT(1 2)|(3,4)");
}

}  // namespace
}  // namespace lockstep::test
