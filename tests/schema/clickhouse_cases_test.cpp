// Each file of tests/cases/clickhouse-schemas has sections that start with "-- NAME":
//   options   for the diff
//   old       statements, with rows
//   new       statements; the same as old if left out
//   keeps     a query that gives the same rows before the plan, after it, and after its reverse
//   then      statements that must succeed after the plan
//   plan      the operations
// Every table of old holds rows, by which row_judge.h judges the plan.

#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "base/text.h"
#include "engines/clickhouse/client.h"
#include "schema/postgres_support.h"
#include "schema/row_judge.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

const std::string& folder() {
  static const std::string path = project_path("tests/cases/clickhouse-schemas/");
  return path;
}

std::vector<std::string> case_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder())) {
    names.push_back(entry.path().stem());
  }
  return names;
}

// The server's own view, which owes nothing to the parser under test.
std::string catalog_of(const Database& database) {
  return database.execute(R"(
    SELECT table, name, position, type, default_kind, comment FROM system.columns
    WHERE database = currentDatabase() AND table NOT LIKE '.%' ORDER BY ALL;
    SELECT name, engine, sorting_key, partition_key, sampling_key, comment FROM system.tables
    WHERE database = currentDatabase() AND name NOT LIKE '.%' ORDER BY ALL;
    SELECT table, name, type, granularity FROM system.data_skipping_indices
    WHERE database = currentDatabase() ORDER BY ALL;
    SELECT table, name, type FROM system.projections
    WHERE database = currentDatabase() ORDER BY ALL;
  )");
}

class ClickHouseCase : public testing::TestWithParam<std::string> {
 protected:
  ClickHouseCase() {
    std::string name;
    for (const std::string& line :
         split(read_file(folder() + GetParam() + ".sql", 1 << 20), '\n')) {
      if (line.starts_with("-- ")) {
        name = line.substr(3);
      } else if (!line.empty()) {
        section[name] += line + '\n';
      }
    }
    section.try_emplace("new", section["old"]);
  }

  std::vector<std::string> options(std::vector<std::string> more = {}) {
    for (const std::string& word : split(trim(section["options"]), ' ')) {
      more.insert(more.end(), word.empty() ? 0 : 1, word);
    }
    return more;
  }

  std::string rows(const Database& database) {
    return section["keeps"].empty() ? ""
                                    : database.execute(std::string(trim(section["keeps"])) + ';');
  }

  std::map<std::string, std::string> section;
  TemporaryFolder files;
};

TEST_P(ClickHouseCase, ArrivesAndReturnsWithItsRows) {
  const Database database("clickhouse", section["old"]);
  const Database wanted("clickhouse", section["new"]);
  const std::string old_file = put(files, "old.sql", section["old"]);
  const std::string new_file = put(files, "new.sql", section["new"]);
  ASSERT_EQ(plan_of(database.url(), new_file, options()), section["plan"]);
  EXPECT_EQ(plan_of(old_file, new_file, options({"--engine=clickhouse"})), section["plan"]);
  EXPECT_EQ(plan_of(database.url(), wanted.url(), options()), section["plan"]);
  const std::string kept = rows(database);
  const std::string catalog = catalog_of(database);
  ASSERT_EQ(kept.empty(), section["keeps"].empty());

  const Finished up = schema_diff(database.url(), new_file, options({"--format=sql"}));
  const Finished down = schema_diff(database.url(), new_file, options({"--format=sql", "--down"}));
  EXPECT_EQ(up.code, section["plan"].empty() ? 0 : 1);
  const Finished plan = schema_diff(database.url(), new_file, options({"--format=json"}));
  const Finished reverse =
      schema_diff(database.url(), new_file, options({"--format=json", "--down"}));
  const RowJudge judge(database);
  database.execute(up.out);
  EXPECT_EQ(judge.faults_after(plan.out), "");
  EXPECT_EQ(catalog_of(database), catalog_of(wanted));
  EXPECT_EQ(plan_of(database.url(), wanted.url()), "");
  EXPECT_EQ(plan_of(put(files, "both.sql", section["old"] + up.out), wanted.url()), "");
  EXPECT_EQ(rows(database), kept);
  database.execute(section["then"]);

  const RowJudge reverse_judge(database, RowJudge::Coverage::any);
  database.execute(down.out);
  EXPECT_EQ(reverse_judge.faults_after(reverse.out), "");
  EXPECT_EQ(catalog_of(database), catalog);
  EXPECT_EQ(plan_of(database.url(), old_file), "");
  EXPECT_EQ(rows(database), kept);
}

TEST_P(ClickHouseCase, IsRebuiltFromASnapshot) {
  const Database wanted("clickhouse", section["new"]);
  const Database copy("clickhouse");
  const std::string snapshot =
      put(files, "new.json", run_checked(lockstep_command({"schema", "snapshot", wanted.url()})));
  copy.execute(schema_diff(copy.url(), snapshot, {"--format=sql"}).out);
  EXPECT_EQ(catalog_of(copy), catalog_of(wanted));
  EXPECT_EQ(schema_diff(copy.url(), wanted.url()).out, "The schemas match.\n");
}

// The test server has no Keeper to run them through, but it does parse them.
TEST_P(ClickHouseCase, TheServerReadsEveryStatementAsOneForTheCluster) {
  const Database database("clickhouse", section["old"]);
  const std::string wanted = put(files, "new.sql", section["new"]);
  const std::string script =
      schema_diff(database.url(), wanted, options({"--format=sql", "--cluster=main"})).out;
  EXPECT_EQ(script.empty(), section["plan"].empty());
  for (const std::string& statement : split(replace_all(script, ";\n", "\1"), '\1')) {
    if (!trim(statement).empty()) {
      const std::string read = database.execute(
          fmt::format("SELECT formatQuerySingleLine({})", clickhouse::quote_text(statement)));
      EXPECT_NE(contains(read, " ON CLUSTER main"), read.starts_with("SELECT ") ||
                                                        read.starts_with("INSERT ") ||
                                                        read.starts_with("SET "))
          << read;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(ClickHouse, ClickHouseCase, testing::ValuesIn(case_names()),
                         [](const auto& each) { return replace_all(each.param, "-", "_"); });

}  // namespace
}  // namespace lockstep::test
