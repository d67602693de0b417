#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "base/text.h"
#include "support/workplace.h"

namespace lockstep::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::string tables(const std::vector<std::string>& names) {
  std::string sql;
  for (const std::string& name : names) {
    sql += fmt::format(R"(CREATE TABLE "{}" (id int PRIMARY KEY, v int);)", name);
  }
  return sql;
}

class Coverage : public testing::Test {
 protected:
  Finished init(std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"init", source_.url(), target_.url(), "--yes"});
    return work_.run(options);
  }

  void on_both(const std::string& sql) const {
    source_.execute(sql);
    target_.execute(sql);
  }

  Database source_{"postgres", tables({"orders", "tmp_1"})};
  Database target_{"sqlite", tables({"orders", "tmp_1"})};
  Workplace work_;
};

TEST_F(Coverage, ATableCreatedAfterInitIsNamedUntilItIsMapped) {
  init({"--exclude-table=tmp_*"});
  on_both(tables({"tmp_2"}));
  EXPECT_EQ(work_.summary({"run"}), "match");

  on_both(tables({"refunds"}));
  source_.execute("INSERT INTO refunds VALUES (1, 1)");
  EXPECT_EQ(work_.summary({"run"}), "match\nnotice TABLE_NOT_MAPPED");
  EXPECT_THAT(work_.run({"runs", "show", "latest"}).out,
              AllOf(HasSubstr("'refunds'"), Not(HasSubstr("tmp_"))));
  EXPECT_EQ(work_.summary({"run", "orders"}), "match");

  EXPECT_EQ(init({"--update"}).code, 0);
  EXPECT_EQ(work_.summary({"run"}), "mismatch\nmissing_in_target {\"id\": 1}");
}

TEST_F(Coverage, NamingTablesLeavesOutOnlyThoseThatExist) {
  on_both(tables({"a*"}) + "CREATE VIEW recent AS SELECT * FROM orders");
  init({"--table=orders"});
  EXPECT_EQ(work_.summary({"run"}), "match");
  on_both(tables({"ab"}));
  EXPECT_THAT(work_.run({"run"}).out, HasSubstr("1 table without a mapping: 'ab'"));
}

TEST_F(Coverage, UpdateKeepsTheFileAsTheUserWroteIt) {
  const std::string before = R"(# Ours.
mappings:
    # Renamed, and edited.
    refunds:
        source: {connection: old, table: ORDERS}   # Why not.
        target: {connection: new}
        fields: {v: {exclude: true}}
)";
  const std::string after =
      fmt::format("\n# The databases.\nconnections: {{old: '{}', new: '{}'}}\n",
                  source_.url_as("postgres:${SECRET}"), target_.url());
  write_file(work_.file("real.yaml"), before + after);
  fs::permissions(work_.file("real.yaml"), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("real.yaml", work_.file("lockstep.yaml"));
  on_both(tables({"refunds"}));
  Launch launch = work_.launch();
  launch.environment = {"SECRET=hunter2"};

  EXPECT_THAT(run_lockstep({"init", "--update"}, launch).err, HasSubstr("NOT_CONFIRMED"));
  EXPECT_EQ(work_.read("real.yaml"), before + after);
  EXPECT_EQ(init({"--update", "--exclude-table=tmp_*"}).code, 0);
  const std::string updated = work_.read("real.yaml");
  EXPECT_THAT(updated, AllOf(StartsWith(before + "    refunds_2:\n"), HasSubstr(after)));
  EXPECT_EQ(fs::status(work_.file("real.yaml")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(summary_of({"run"}, launch), "match");

  EXPECT_THAT(run_lockstep({"init", "--update"}, launch).out, HasSubstr("nothing to add"));
  EXPECT_EQ(work_.read("real.yaml"), updated);
}

TEST_F(Coverage, UpdateRefusesToGuessWhichDatabasesAreMeant) {
  EXPECT_THAT(work_.run({"init", "--update"}).err, HasSubstr("FILE_NOT_FOUND"));
  EXPECT_THAT(work_.run({"init"}).err, HasSubstr("SOURCE is required"));
  const Database other("sqlite", tables({"orders", "tmp_1"}));
  write_file(work_.file("lockstep.yaml"), fmt::format(R"(connections: {{a: '{}', b: '{}', c: '{}'}}
mappings:
  orders: {{source: {{connection: a}}, target: {{connection: b}}}}
  copy: {{source: {{connection: a, table: orders}}, target: {{connection: c}}}}
)",
                                                      source_.url(), target_.url(), other.url()));
  EXPECT_THAT(work_.run({"init", "--update", "--yes"}).err, HasSubstr("several targets"));
  EXPECT_THAT(work_.run({"init", "--update", "a", "d.db"}).err, HasSubstr("UNKNOWN_CONNECTION"));
  EXPECT_EQ(work_.run({"init", "--update", "a", "c", "--yes"}).code, 0);
  EXPECT_THAT(work_.read("lockstep.yaml"), HasSubstr("target: {connection: c, table: tmp_1}"));
}

TEST_F(Coverage, ASchemaBoundsItAndATargetInTheSameDatabaseIsMapped) {
  source_.execute("CREATE SCHEMA stage; SET search_path = stage;" + tables({"orders", "tmp_1"}));
  const auto report = [&](const std::string& source) {
    const Workplace work(source_, source_,
                         fmt::format("  orders: {{source: {}, target: {}}}", source,
                                     "{connection: b, schema: stage}"));
    return work.run({"run"}).out;
  };
  EXPECT_THAT(report("{connection: a}"), HasSubstr("mapping: 'stage.tmp_1', 'tmp_1';"));
  EXPECT_THAT(report("{connection: a, schema: public}"), HasSubstr("mapping: 'tmp_1';"));
}

TEST_F(Coverage, AViewIsNamedUntilItIsMappedOrExcluded) {
  on_both("CREATE VIEW recent AS SELECT * FROM orders; CREATE VIEW old AS SELECT * FROM orders");
  EXPECT_THAT(init().out, HasSubstr("VIEWS_SKIPPED"));
  EXPECT_EQ(work_.summary({"run"}), "match\nnotice VIEWS_SKIPPED");
  work_.run(
      {"init", "--update", "--yes", "--table=recent", "--table=orders", "--exclude-table=old"});
  EXPECT_THAT(work_.run({"run"}).out,
              AllOf(HasSubstr("All 3 tables match"), Not(HasSubstr("VIEWS_SKIPPED"))));
}

struct Views {
  std::string server;
  std::string sql;
  std::string skipped;
};

class SkippedViews : public testing::TestWithParam<Views> {};

TEST_P(SkippedViews, AreNamedButPartsOfATableAreNot) {
  const Database source(GetParam().server, GetParam().sql);
  const Database target(GetParam().server, GetParam().sql);
  const auto report = [&](const std::string& option) {
    return run_checked(lockstep_command({"diff", source.url(), target.url(), option}));
  };
  EXPECT_THAT(report("--quiet"), HasSubstr(": " + GetParam().skipped + " [VIEWS_SKIPPED]"));
  EXPECT_THAT(report("--exclude-table=[mv]"), Not(HasSubstr("VIEWS_SKIPPED")));
  EXPECT_THAT(report("--table=t"), Not(HasSubstr("VIEWS_SKIPPED")));
}

constexpr const char* kView = "CREATE VIEW v AS SELECT id FROM t;\n";

INSTANTIATE_TEST_SUITE_P(
    Diff, SkippedViews,
    testing::Values(
        Views{
            "postgres",
            "CREATE TABLE t (id int) PARTITION BY LIST (id); CREATE TABLE p PARTITION OF t DEFAULT;"
            "CREATE MATERIALIZED VIEW m AS SELECT id FROM t;" +
                std::string(kView),
            "'m', 'v'"},
        Views{"mariadb", "CREATE TABLE t (id int);" + std::string(kView), "'v'"},
        Views{"sqlite", "CREATE VIRTUAL TABLE t USING fts5(id);" + std::string(kView), "'v'"},
        Views{"clickhouse",
              "CREATE TABLE t (id int) ENGINE = Memory;\nCREATE TABLE u (id int) ENGINE = Memory;\n"
              "CREATE MATERIALIZED VIEW m TO u AS SELECT id FROM t;\n" +
                  std::string(kView),
              "'m', 'v'"},
        Views{"trino", "CREATE TABLE t (id int);\n" + std::string(kView), "'v'"}),
    [](const auto& each) { return each.param.server; });

}  // namespace
}  // namespace lockstep::test
