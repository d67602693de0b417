// A row that both schemas refuse is refused at every commit of the plan between them.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "schema/postgres_support.h"
#include "schema/row_judge.h"

namespace lockstep::test {
namespace {

using testing::HasSubstr;
using testing::Not;

struct Rule {
  std::string name;
  std::string from;
  std::string to;
  std::string breach;
  bool blocks = false;  // PostgreSQL cannot do it without a long lock.
};

constexpr const char* kRows = "INSERT INTO t (a, b) VALUES (1, 1);\n";
constexpr const char* kDuplicate = "INSERT INTO t (a, b) VALUES (1, 1)";

// What a client sends between two commits.
std::vector<std::string> commits_of(const std::string& json) {
  std::vector<std::string> commits;
  bool is_open = false;
  const auto plan = nlohmann::json::parse(json);
  for (const auto& operation : plan.at("operations")) {
    for (const std::string sql : operation.at("sql")) {
      const bool is_transactional = operation.at("transactional");
      if (!is_open || !is_transactional) {
        commits.emplace_back(is_transactional ? "BEGIN;\n" : "");
      }
      commits.back() += sql.starts_with("SET ") ? "" : sql + ";\n";
      is_open = is_transactional;
    }
  }
  for (std::string& commit : commits) {
    commit += commit.starts_with("BEGIN;") ? "COMMIT;" : "";
  }
  return commits;
}

// Returns the plan's lines.
std::string expect_rule_to_hold(const std::string& server, const Rule& rule) {
  SCOPED_TRACE(rule.name);
  const Database database(server, rule.from + '\n' + kRows);
  const Database wanted(server, rule.to);
  const Finished plan = schema_diff(database.url(), wanted.url(), {"--online", "--format=json"});
  const RowJudge judge(database, RowJudge::Coverage::any);
  EXPECT_EQ(plan.code, 1) << plan.out;
  for (const std::string& commit : commits_of(plan.out)) {
    database.execute(commit);
    EXPECT_THAT([&] { database.execute(rule.breach + ';'); },
                testing::ThrowsMessage<std::exception>(
                    testing::ContainsRegex("violate|not allow null|\\(23000\\)")))
        << "after " << commit;
  }
  EXPECT_EQ(judge.faults_after(plan.out), "");
  EXPECT_EQ(plan_of(database.url(), wanted.url()), "");
  return plan_lines(plan);
}

std::string table(const std::string& more, const std::string& after = "") {
  return fmt::format("CREATE TABLE t (a int, b int{}{}){};\n", more.empty() ? "" : ", ", more,
                     after);
}

std::vector<Rule> postgres_rules() {
  const std::string index = "CREATE UNIQUE INDEX u ON t ";
  const std::string child = "CREATE TABLE c (a int, b int, FOREIGN KEY ";
  const std::string orphan = "INSERT INTO c VALUES (7, 7)";
  const std::string null = "INSERT INTO t (a, b) VALUES (NULL, 2)";
  const std::string parts = " PARTITION BY LIST (a); CREATE TABLE t1 PARTITION OF t DEFAULT";
  const std::string view = "CREATE VIEW v AS SELECT a, b FROM t GROUP BY a;";
  return {
      {"wider unique", table("UNIQUE (a)"), table("UNIQUE (a, b)"), kDuplicate},
      {"wider primary key", table("PRIMARY KEY (a)"), table("PRIMARY KEY (a, b)"), kDuplicate},
      {"renamed", table("CONSTRAINT x UNIQUE (a)"), table("CONSTRAINT y UNIQUE (a)"), kDuplicate},
      {"unique to primary", table("UNIQUE (a)"), table("PRIMARY KEY (a)"), kDuplicate},
      {"key to index", table("UNIQUE (a)"), table("") + index + "(a);", kDuplicate},
      {"index to key", table("") + index + "(a);", table("CONSTRAINT u UNIQUE (a)"), kDuplicate},
      {"exclusion to key", table("EXCLUDE (a WITH =)"), table("UNIQUE (a)"), kDuplicate},
      {"key to exclusion", table("UNIQUE (a)"), table("EXCLUDE (a WITH =)"), kDuplicate, true},
      {"with a new column", table("PRIMARY KEY (a)"), table("n int DEFAULT 0, PRIMARY KEY (a, n)"),
       kDuplicate},
      {"with a new type", table("PRIMARY KEY (a)"),
       "CREATE TABLE t (a bigint, b int, PRIMARY KEY (a, b));", kDuplicate, true},
      {"index with a new type", table("") + index + "(abs(a));",
       "CREATE TABLE t (a bigint, b int);" + index + "(abs(a));", kDuplicate, true},
      {"of partitions", table("UNIQUE (a)", parts), table("UNIQUE (a, b)", parts), kDuplicate,
       true},
      {"under a view", table("PRIMARY KEY (a)") + view,
       table("CONSTRAINT k PRIMARY KEY (a)") + view, kDuplicate},
      {"foreign key to a changed key", table("PRIMARY KEY (a)") + child + "(a) REFERENCES t);",
       table("PRIMARY KEY (a) INCLUDE (b)") + child + "(a) REFERENCES t);", orphan},
      {"foreign key to a new key", table("UNIQUE (a)") + child + "(a) REFERENCES t (a));",
       table("UNIQUE (a), UNIQUE (a, b)") + child + "(a, b) REFERENCES t (a, b));", orphan},
      {"foreign key to a changed index",
       table("") + index + "(a);" + child + "(a) REFERENCES t (a));",
       table("") + index + "(a) INCLUDE (b);" + child + "(a) REFERENCES t (a));", orphan},
      {"check to not null", table("CHECK (a IS NOT NULL)"),
       "CREATE TABLE t (a int NOT NULL, b int);", null},
      {"check to primary key", table("CHECK (a IS NOT NULL)"), table("PRIMARY KEY (a)"), null},
      {"check beside a commented index", table("CHECK (b > 0)"),
       table("CHECK (b >= 0)") + "CREATE INDEX a ON t (a); COMMENT ON INDEX a IS 'x';",
       "INSERT INTO t VALUES (2, -1)"},
      {"foreign key beside an identity", table("UNIQUE (b)") + child + "(b) REFERENCES t (b));",
       "CREATE TABLE t (a int GENERATED BY DEFAULT AS IDENTITY, b int UNIQUE);" + child +
           "(b) REFERENCES t (b) ON DELETE CASCADE);",
       orphan, true},
  };
}

TEST(RulesHold, ThroughAnOnlinePlanOnPostgres) {
  for (const char* server : {"postgres", "postgres18"}) {
    for (const Rule& rule : postgres_rules()) {
      const std::string plan = expect_rule_to_hold(server, rule);
      EXPECT_EQ(contains(plan, "long_lock"), rule.blocks) << rule.name << '\n' << plan;
    }
  }
}

TEST(RulesHold, AFailedOnlineBuildKeepsTheOldKeyAndCanRunAgain) {
  const Database database("postgres",
                          table("PRIMARY KEY (a)") + "INSERT INTO t VALUES (1, 5), (2, 5)");
  const Database wanted("postgres", table("PRIMARY KEY (b)"));
  const auto migrate = [&] {
    database.execute(schema_diff(database.url(), wanted.url(), {"--online", "--format=sql"}).out);
  };
  EXPECT_THAT(migrate, testing::ThrowsMessage<std::exception>(HasSubstr("is duplicated")));
  EXPECT_THAT([&] { database.execute("INSERT INTO t VALUES (1, 6)"); },
              testing::ThrowsMessage<std::exception>(HasSubstr("t_pkey")));
  database.execute("UPDATE t SET b = a");
  migrate();
  EXPECT_EQ(schema_diff(database.url(), wanted.url()).code, 0);
}

TEST(RulesHold, BetweenTheStatementsOfMysql) {
  const std::string parent = table("UNIQUE (a), UNIQUE KEY ab (a, b)");
  const auto child = [&](const std::string& key) {
    return parent + "CREATE TABLE c (a int, b int, KEY k (a, b), CONSTRAINT " + key + ");";
  };
  const std::string key = "f FOREIGN KEY (a) REFERENCES t (a)";
  const std::string orphan = "INSERT INTO c VALUES (7, 7)";
  const std::vector<Rule> rules{
      {"wider unique", table("UNIQUE KEY u (a)"), table("UNIQUE KEY u (a, b)"), kDuplicate},
      {"unique to primary", table("UNIQUE (a)"), table("PRIMARY KEY (a)"), kDuplicate},
      {"primary to unique", table("PRIMARY KEY (a)"), table("UNIQUE (a)"), kDuplicate},
      {"with a new column", table("UNIQUE KEY u (a)"),
       table("g int AS (a + 1) STORED, UNIQUE KEY v (g)"), kDuplicate},
      {"under a stored column", table("g int AS (a + 1) VIRTUAL, UNIQUE KEY u (g)"),
       table("g int AS (a + 1) STORED, UNIQUE KEY u (g)"), kDuplicate},
      {"check", table("CONSTRAINT k CHECK (b > 0)"), table("CONSTRAINT k CHECK (b >= 0)"),
       "INSERT INTO t VALUES (2, -1)"},
      {"foreign key", child(key), child(key + " ON DELETE CASCADE"), orphan},
      {"its index", child(key), replace_all(child(key), "KEY k (a, b)", "KEY k (a)"), orphan},
      {"its index's name", child(key), replace_all(child(key), "KEY k ", "KEY l "), orphan},
      {"wider foreign key", child(key), child("g FOREIGN KEY (a, b) REFERENCES t (a, b)"), orphan},
  };
  for (const char* server : {"mariadb", "mysql84", "mysql96"}) {
    for (const Rule& rule : rules) {
      EXPECT_THAT(expect_rule_to_hold(server, rule), Not(HasSubstr("data_loss")));
    }
  }
}

TEST(RulesHold, OrAnOnlinePlanOfMysqlIsRefused) {
  const std::string tables =
      "CREATE TABLE t (a int PRIMARY KEY); CREATE TABLE c (a int, FOREIGN KEY (a) REFERENCES t "
      "(a))";
  const Database from("mariadb", tables);
  const Database to("mariadb", replace_all(tables, " int", " bigint"));
  EXPECT_THAT(plan_of(from.url(), to.url(), {"--online"}), HasSubstr("NOT_ONLINE"));
  EXPECT_THAT(schema_diff(from.url(), to.url()).out, HasSubstr("stop writers first"));
}

TEST(RulesHold, BetweenTheStatementsOfClickHouse) {
  const auto checked = [](const std::string& constraint) {
    return table("CONSTRAINT " + constraint, " ORDER BY a");
  };
  for (const char* successor : {"k CHECK b >= 0", "other CHECK b > 0"}) {
    expect_rule_to_hold("clickhouse", {successor, checked("k CHECK b > 0"), checked(successor),
                                       "INSERT INTO t VALUES (2, -1)"});
  }
}

}  // namespace
}  // namespace lockstep::test
