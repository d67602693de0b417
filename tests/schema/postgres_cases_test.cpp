// Each folder of tests/cases/schemas holds old.sql, with rows, new.sql and expected.txt. The last
// lists the plan's operations, after any of these lines:
//   options: OPTIONS        for the diff
//   server: NAME            the only server that can run the case
//   keeps: QUERY            gives the same rows before the plan, after it, and after its reverse
//   then: QUERY => ROWS     what a query gives after the plan
// Every table of old.sql holds rows, by which row_judge.h judges the plan.

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"
#include "schema/postgres_support.h"
#include "schema/row_judge.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

struct Case {
  std::string name;
  std::string server;

  std::string path(const std::string& file) const {
    return project_path("tests/cases/schemas/" + name + '/' + file);
  }
  std::string text(const std::string& file) const { return read_file(path(file), 1 << 20); }

  std::vector<std::string> directives(const std::string& word) const {
    std::vector<std::string> found;
    for (const std::string& line : split(text("expected.txt"), '\n')) {
      if (line.starts_with(word + ": ")) {
        found.push_back(line.substr(word.size() + 2));
      }
    }
    return found;
  }

  std::vector<std::string> options(const std::vector<std::string>& more = {}) const {
    const std::vector<std::string> lines = directives("options");
    std::vector<std::string> all = lines.empty() ? lines : split(lines.front(), ' ');
    all.insert(all.end(), more.begin(), more.end());
    return all;
  }

  std::string plan() const {
    std::string lines;
    for (const std::string& line : split(text("expected.txt"), '\n')) {
      lines += line.empty() || split(line, ' ').front().ends_with(':') ? "" : line + '\n';
    }
    return lines;
  }
};

void PrintTo(const Case& each, std::ostream* out) { *out << each.name << " on " << each.server; }

std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const auto& entry :
       std::filesystem::directory_iterator(project_path("tests/cases/schemas"))) {
    const Case any{entry.path().filename()};
    const std::vector<std::string> only = any.directives("server");
    for (const std::string& server :
         only.empty() ? std::vector<std::string>{"postgres", "postgres18"} : only) {
      cases.push_back({any.name, server});
    }
  }
  return cases;
}

// pg_dump's statements. It lists columns in their order, which no plan can change; and version 18
// names a NOT NULL constraint if it was made under another name of its table or column.
std::string judged_dump(const Database& database) {
  std::vector<std::string> lines;
  std::string table;
  for (std::string line : split(pg_dump(database, {"--schema-only"}), '\n')) {
    const size_t name = line.find(" CONSTRAINT ");
    if (name != std::string::npos && contains(line, "_not_null")) {
      line.erase(name, line.find(" NOT NULL") - name);
    }
    if (line.starts_with("CREATE ") || line.starts_with("ALTER ")) {
      table = line;
    }
    if (!line.empty() && !line.starts_with("--") && !line.starts_with('\\')) {
      lines.push_back((line.starts_with(' ') ? table : "") + std::string(trim_end(line, ',')));
    }
  }
  std::ranges::sort(lines);
  return join(lines, "\n");
}

// PostgreSQL rewrites some expressions when it first reads its own text, as a plan makes it do.
void expect_same_schema(const Database& reached, const Database& wanted) {
  if (judged_dump(reached) != judged_dump(wanted)) {
    EXPECT_EQ(judged_dump(Database(reached.server(), pg_dump(reached, {"--schema-only"}))),
              judged_dump(Database(wanted.server(), pg_dump(wanted, {"--schema-only"}))));
  }
}

class SchemaCase : public testing::TestWithParam<Case> {};

TEST_P(SchemaCase, ArrivesAndReturnsWithItsRows) {
  const Case& each = GetParam();
  const Database database(each.server, each.text("old.sql"));
  const Database before(each.server, each.text("old.sql"));
  const Database after(each.server, each.text("new.sql"));
  const Finished plan = schema_diff(database.url(), after.url(), each.options({"--format=json"}));
  ASSERT_EQ(plan_lines(plan), each.plan());
  const RowJudge judge(database);
  const std::string kept = join(each.directives("keeps"), ";");
  const std::string rows = database.execute(kept);
  ASSERT_EQ(rows.empty(), kept.empty());

  const Finished up = schema_diff(database.url(), after.url(), each.options({"--format=sql"}));
  const Finished down =
      schema_diff(database.url(), after.url(), each.options({"--format=sql", "--down"}));
  const Finished reverse =
      schema_diff(database.url(), after.url(), each.options({"--format=json", "--down"}));
  EXPECT_EQ(up.code, each.plan().empty() ? 0 : 1);
  database.execute(up.out);
  EXPECT_EQ(judge.faults_after(plan.out), "");
  expect_same_schema(database, after);
  EXPECT_EQ(plan_of(database.url(), after.url(), each.options()), "");
  EXPECT_EQ(database.execute(kept), rows);
  for (const std::string& line : each.directives("then")) {
    const size_t arrow = line.find(" => ");
    EXPECT_EQ(database.execute("BEGIN; " + line.substr(0, arrow) + "; ROLLBACK"),
              line.substr(arrow + 4));
  }

  const RowJudge reverse_judge(database, RowJudge::Coverage::any);
  database.execute(down.out);
  EXPECT_EQ(reverse_judge.faults_after(reverse.out), "");
  expect_same_schema(database, before);
  EXPECT_EQ(plan_of(database.url(), before.url()), "");
  EXPECT_EQ(database.execute(kept), rows);
}

// The objects that a plan drops in one transaction and makes again in a later one.
std::vector<std::string> absent_at_a_commit(const nlohmann::json& plan) {
  std::set<std::string> dropped;
  std::set<std::string> committed;
  std::vector<std::string> absent;
  for (const auto& operation : plan.at("operations")) {
    const std::string type = operation.at("type");
    const std::string id = operation.at("kind").dump() + operation.at("object").dump();
    if (!operation.at("transactional")) {
      committed.merge(dropped);
    }
    const bool only_speeds_up = type == "drop_index" && !contains(operation.dump(), "unique on");
    if (type.starts_with("drop_") && !only_speeds_up) {
      dropped.insert(id);
    } else if ((type.starts_with("add_") || type.starts_with("create_")) &&
               committed.contains(id)) {
      absent.push_back(id);
    }
  }
  return absent;
}

TEST_P(SchemaCase, ArrivesOnlineWithNothingAbsentAtACommit) {
  const Case& each = GetParam();
  const Database database(each.server, each.text("old.sql"));
  const Database after(each.server, each.text("new.sql"));
  const auto online = [&](const std::string& format) {
    std::vector<std::string> options = each.options({format});
    std::erase(options, "--online");
    options.emplace_back("--online");
    return schema_diff(database.url(), after.url(), options).out;
  };
  const std::string plan = online("--format=json");
  EXPECT_EQ(join(absent_at_a_commit(nlohmann::json::parse(plan)), ", "), "");
  const RowJudge judge(database);
  database.execute(online("--format=sql"));
  EXPECT_EQ(judge.faults_after(plan), "");
  EXPECT_EQ(plan_of(database.url(), after.url(), each.options()), "");
}

INSTANTIATE_TEST_SUITE_P(Postgres, SchemaCase, testing::ValuesIn(all_cases()),
                         [](const auto& each) {
                           return replace_all(each.param.name, "-", "_") + '_' + each.param.server;
                         });

}  // namespace
}  // namespace lockstep::test
