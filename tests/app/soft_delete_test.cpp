#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "support/workplace.h"

namespace lockstep::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

struct Marker {
  std::string name;
  std::string type;
  std::string live;
  std::string deleted;
  std::string unset = "NULL";
};

struct Markers {
  std::string server;
  std::vector<Marker> markers;
  std::string prelude;
  std::string table_options;
};

class SoftDeletes : public testing::TestWithParam<Markers> {};

// In each table row 3 is marked but alive on the other side, and row 4 is marked and gone there.
TEST_P(SoftDeletes, InitFiltersOutTheMarkedRowsOnEitherSide) {
  std::string plain_sql;
  std::string marked_sql = GetParam().prelude;
  std::string lost = "mismatch";
  char table = 'a';
  for (const auto& [name, type, live, deleted, unset] : GetParam().markers) {
    plain_sql += fmt::format(
        "CREATE TABLE t{0} (id int PRIMARY KEY); INSERT INTO t{0} VALUES (1), (2), (3);", table);
    marked_sql += fmt::format(
        "CREATE TABLE t{0} (id int, {1} {2}) {3};\n"
        "INSERT INTO t{0} VALUES (1, {4}), (2, {5}), (3, {6}), (4, {6});\n",
        table++, name, type, GetParam().table_options, live, unset, deleted);
    lost += "\nmissing_in_target {\"id\": 3}";
  }
  const Database plain("sqlite", plain_sql);
  const Database marked(GetParam().server, marked_sql);
  const Workplace work;
  work.run({"init", plain.url(), marked.url(), "--yes"});
  EXPECT_EQ(work.summary({"run"}), lost) << work.read("lockstep.yaml");
  work.run({"init", marked.url(), plain.url(), "--yes", "--force"});
  EXPECT_EQ(work.summary({"run"}), replace_all(lost, "target", "source"));
}

INSTANTIATE_TEST_SUITE_P(
    Init, SoftDeletes,
    testing::Values(Markers{"postgres",
                            {{"_fivetran_deleted", "boolean", "false", "true"},
                             {R"("_PEERDB_IS_DELETED")", "smallint", "0", "1"},
                             {"_fivetran_active", "boolean", "true", "false"},
                             {"__hevo__marked_deleted", "numeric(1)", "0", "1"},
                             {"header__deleted", "bit(1)", "'0'", "'1'"},
                             {"__deleted", "text", "'false'", "'true'"},
                             {"__deleted", "char(1)", "'f'", "'t'"},
                             {"__deleted", "truth", "'false'", "'true'"},
                             {"_ab_cdc_deleted_at", "varchar", "''", "'2024-01-01T00:00:00Z'"},
                             {"_sdc_deleted_at", "timestamptz", "NULL", "now()"},
                             {"_dlt_valid_to", "timestamp", "NULL", "now()"},
                             {"__op", "text", "'u'", "'d'"},
                             {"header__change_oper", "varchar(1)", "'I'", "'D'"},
                             {"header__operation", "varchar(12)", "'UPDATE'", "'DELETE'"}},
                            "CREATE TYPE truth AS ENUM ('false', 'true');"},
                    Markers{"mariadb",
                            {{"_fivetran_deleted", "boolean", "false", "true"},
                             {"_fivetran_deleted", "bit(1)", "0", "1"},
                             {"_peerdb_is_deleted", "int NOT NULL", "0", "1", "0"},
                             {"__deleted", "varchar(5)", "'false'", "'true'"},
                             {"__deleted", "enum('true', 'false')", "'false'", "'true'"},
                             {"_sdc_deleted_at", "datetime", "NULL", "now()"},
                             {"_sdc_deleted_at", "datetime NOT NULL", "'0000-00-00'", "now()",
                              "'1970-01-01'"}}},
                    Markers{"sqlite",
                            {{"_fivetran_deleted", "boolean", "0", "1"},
                             {"_fivetran_deleted", "boolean", "'false'", "'true'"},
                             {"_fivetran_active", "", "1", "0"},
                             {"__deleted", "text", "'False'", "'True'"},
                             {"_sdc_deleted_at", "timestamp", "''", "'2024-01-01'"}}},
                    Markers{
                        "clickhouse",
                        {{"_peerdb_is_deleted", "Int8", "0", "1", "0"},
                         {"_fivetran_deleted", "Nullable(Bool)", "false", "true"},
                         {"__deleted", "LowCardinality(Nullable(String))", "'false'", "'true'"},
                         {"__deleted", "Enum8('true', 'false')", "'false'", "'true'", "'false'"},
                         {"__deleted", "FixedString(1)", "'0'", "'1'", "'0'"},
                         {"_ab_cdc_deleted_at", "Nullable(DateTime64(3))", "NULL", "now()"},
                         {"_sdc_deleted_at", "DateTime", "0", "now()", "0"}},
                        "",
                        "ENGINE = MergeTree ORDER BY id"},
                    Markers{"trino",
                            {{"_fivetran_deleted", "boolean", "false", "true"},
                             {"__deleted", "varchar", "'false'", "'true'"},
                             {"_sdc_deleted_at", "date", "NULL", "DATE '2024-01-01'"}}}),
    [](const auto& each) { return each.param.server; });

constexpr const char* kLive = "CREATE TABLE t (id int PRIMARY KEY); INSERT INTO t VALUES (1), (2)";

TEST(SoftDelete, EveryMarkerOfATableCountsButNoneThatBothSidesHave) {
  const Database source("sqlite", R"(
    CREATE TABLE t (id int PRIMARY KEY, __deleted text);
    INSERT INTO t VALUES (1, 'true'), (2, 'false'), (3, 'false'))");
  const Database target("postgres", R"(
    CREATE TABLE t (id int, __deleted text, _fivetran_deleted boolean, _fivetran_active boolean);
    INSERT INTO t VALUES (1, 'true', false, true), (1, 'old', NULL, false), (2, 'false', true, true), (3, 'true', NULL, NULL))");
  const Workplace work;
  work.run({"init", source.url(), target.url(), "--yes"});
  EXPECT_EQ(work.summary({"run"}),
            "mismatch\nmissing_in_target {\"id\": 2}\nchanged {\"id\": 3} __deleted");
}

TEST(SoftDelete, AMarkerThatIsExcludedWithoutAFilterIsNamed) {
  const Database source("sqlite", kLive);
  const Database target("sqlite",
                        kLive + std::string("; ALTER TABLE t ADD _fivetran_deleted DEFAULT 1"));
  const Workplace work(source, target,
                       "  t: {SIDES, fields: {_fivetran_deleted: {exclude: true}}}");
  EXPECT_EQ(work.summary({"run"}), "match\nnotice DELETED_ROWS_INCLUDED");
  EXPECT_EQ(summary_of({"diff", source.url(), target.url(), "--exclude=_fivetran_deleted"}),
            "match\nnotice DELETED_ROWS_INCLUDED");
  EXPECT_THAT(summary_of({"diff", source.url(), target.url()}), HasSubstr("DELETED_ROWS_INCLUDED"));
}

TEST(SoftDelete, InitAsksForADecisionWhereItCanWriteNoFilter) {
  const Database source("sqlite", kLive);
  const Database target("postgres", kLive + std::string("; ALTER TABLE t ADD __deleted jsonb"));
  const Workplace work;
  write_file(work.file("t.csv"), "id,__deleted\n1,false\n2,true\n");
  for (const std::string& location : {target.url(), work.file("t.csv")}) {
    EXPECT_THAT(work.run({"init", source.url(), location, "--yes", "--force"}).out,
                HasSubstr("! __deleted: deleted rows count as live"));
    EXPECT_THAT(work.summary({"run"}),
                AllOf(HasSubstr("DELETED_ROWS_INCLUDED"), Not(HasSubstr("refused"))));
  }
}

}  // namespace
}  // namespace lockstep::test
