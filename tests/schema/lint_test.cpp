// bench/lint judges the migrations in tests/cases/lint by a real server under load.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "schema/postgres_support.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

using testing::HasSubstr;

// "LINE CODE OBJECT" for each finding, or "CODE: message" of a refusal.
std::string findings_in(const Finished& run) {
  const nlohmann::json report = nlohmann::json::parse(run.out);
  if (!report.at("error").is_null()) {
    return report["error"]["code"].get<std::string>() + ": " +
           report["error"]["message"].get<std::string>();
  }
  std::vector<std::string> lines;
  for (const auto& each : report.at("findings")) {
    EXPECT_NE(each.at("advice"), "");
    lines.push_back(fmt::format("{} {} {}", each["line"].get<int>(),
                                each["code"].get<std::string>(),
                                each["object"].get<std::string>()));
  }
  EXPECT_EQ(run.code, lines.empty() ? 0 : 1);
  return join(lines, "; ");
}

// Lints against a database, whose server is the scratch server too.
class Linted {
 public:
  Linted(const std::string& server, const std::string& base) : base_(server, base) {}

  Finished run(const std::string& migration, const std::string& format) const {
    std::vector<std::string> arguments{"schema", "lint",      put(folder_, "m.sql", migration),
                                       "--base", base_.url(), "--format",
                                       format};
    if (base_.server() != "sqlite") {
      arguments.insert(arguments.end(), {"--scratch", base_.url()});
    }
    return run_lockstep(arguments);
  }

  std::string operator()(const std::string& migration) const {
    return findings_in(run(migration, "json"));
  }

 private:
  TemporaryFolder folder_;
  Database base_;
};

class LintCorpus : public testing::TestWithParam<std::string> {};

TEST_P(LintCorpus, EachMigrationGetsTheJudgesVerdict) {
  const Database server(GetParam());
  for (const std::string verdict : {"harmless", "harmful"}) {
    for (const auto& file :
         std::filesystem::directory_iterator(project_path("tests/cases/lint/" + verdict))) {
      const Finished run =
          run_lockstep({"schema", "lint", file.path(), "--base",
                        project_path("tests/cases/lint/base.sql"), "--scratch", server.url()});
      EXPECT_EQ(run.code, verdict == "harmful" ? 1 : 0) << file.path() << '\n'
                                                        << run.out << run.err;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Postgres, LintCorpus, testing::Values("postgres", "postgres18"),
                         [](const auto& each) { return each.param; });

TEST(Lint, AFindingHasItsLineAndACommentAcceptsIt) {
  const Linted lint("postgres", "CREATE TABLE t (id int PRIMARY KEY, a int, b int)");
  EXPECT_EQ(lint("SELECT 1;\n\nALTER TABLE t\n  DROP a, ADD a int;\nCREATE INDEX ON t (b);"),
            "3 DATA_LOSS t.a; 5 LONG_LOCK t");
  EXPECT_EQ(lint("-- lockstep: accept DATA_LOSS, LONG_LOCK: unused\nALTER TABLE t DROP a;\nALTER "
                 "TABLE t DROP b;"),
            "3 DATA_LOSS t.b");
  EXPECT_EQ(lint("ALTER TABLE t DROP a; -- lockstep: accept DATA_LOSS\nALTER TABLE t DROP b;"),
            "2 DATA_LOSS t.b");
  EXPECT_EQ(lint("ALTER TABLE t DROP a;\nTRUNCATE t;\n-- lockstep: accept-file DATA_LOSS"), "");
  EXPECT_THAT(lint("-- lockstep: accept DATA_LOS\nTRUNCATE t"),
              HasSubstr("m.sql:1: accept one or more of BREAKS_CODE"));
  EXPECT_THAT(lint("SELECT 1;\nALTER TABLE absent ADD n int"),
              HasSubstr("m.sql:2: relation \"absent\""));
  EXPECT_THAT(lint("DROP DATABASE postgres"), HasSubstr("STATEMENT_REFUSED"));
  EXPECT_THAT(lint.run("TRUNCATE t", "markdown").out,
              HasSubstr("m.sql:1` | `DATA_LOSS` | deletes every row of t |"));
}

TEST(Lint, SeesWhatARoutineDoesAndSkipsAnotherToolsRollback) {
  const Linted lint("postgres", R"(CREATE TABLE t (id int PRIMARY KEY, a int);
    CREATE FUNCTION wipe() RETURNS void LANGUAGE plpgsql AS 'BEGIN TRUNCATE t; END';
    CREATE FUNCTION purge() RETURNS void LANGUAGE sql AS 'DELETE FROM t')");
  EXPECT_EQ(lint("SELECT purge();\nSELECT wipe()"), "1 DATA_LOSS t; 2 DATA_LOSS t");
  EXPECT_EQ(lint("DO $$BEGIN EXECUTE 'DELETE FROM public.t'; RAISE NOTICE 'x'; END$$"),
            "1 DATA_LOSS t");
  EXPECT_EQ(lint("DROP FUNCTION wipe()"), "1 BREAKS_CODE wipe()");
  EXPECT_EQ(lint("-- +goose Up\nALTER TABLE t ADD b int;\n-- +goose Down\nALTER TABLE t DROP a;"),
            "");
  EXPECT_EQ(lint("ALTER TABLE t ADD b int; ALTER TABLE t DROP b; DELETE FROM t WHERE id = 1"), "");
}

TEST(Lint, ABackfillUnderALockIsFoundWhicheverIndexItUses) {
  const Linted lint("postgres",
                    "CREATE TABLE t (id int PRIMARY KEY, a int); CREATE INDEX ON t (a);"
                    "CREATE TABLE o (id int PRIMARY KEY)");
  const std::string add = "ALTER TABLE t ADD z int;\n";
  for (const char* work :
       {"UPDATE t SET z = 1 WHERE a IS NOT NULL", "UPDATE t SET z = 1 WHERE a = 5",
        "UPDATE t SET z = o.id FROM o WHERE o.id = t.id", "UPDATE t SET z = 1 WHERE id > 0"}) {
    EXPECT_THAT(lint(add + work), HasSubstr("2 LONG_LOCK")) << work;
  }
  EXPECT_EQ(lint(add + "UPDATE t SET z = 1 WHERE id IN (1, 2)"), "");
  EXPECT_EQ(lint("UPDATE t x SET a = 1 WHERE x.a IS NULL"), "1 LONG_LOCK t");
  EXPECT_EQ(lint("-- transaction: off\nDO $$BEGIN CREATE INDEX committee ON o (id); END$$"),
            "2 LONG_LOCK o");
  EXPECT_EQ(lint("-- transaction: off\nDO $$BEGIN CREATE INDEX ON o (id); COMMIT; END$$"),
            "2 LONG_LOCK o");
}

TEST(Lint, ALossIsFoundInEachOfItsSpellings) {
  const Linted postgres("postgres", R"(CREATE TYPE pair AS (x int, y int); CREATE SCHEMA s;
    CREATE TABLE t (id int, p pair); CREATE TABLE s.logs (n int); CREATE VIEW v AS SELECT id FROM t;
    CREATE FUNCTION wipe() RETURNS void BEGIN ATOMIC DELETE FROM t; END;
    CREATE FUNCTION tidy() RETURNS void LANGUAGE sql AS 'SELECT wipe ()')");
  for (const char* loss :
       {"DELETE FROM v", "SELECT tidy()",
        "MERGE INTO t USING s.logs ON true WHEN MATCHED THEN DELETE",
        "CREATE TABLE x AS WITH d AS (DELETE FROM t RETURNING id) SELECT count(*) FROM d",
        "ALTER TYPE pair DROP ATTRIBUTE y", "ALTER TABLE s.logs ALTER n TYPE int USING NULL"}) {
    EXPECT_THAT(postgres(loss), HasSubstr("1 DATA_LOSS")) << loss;
  }
  EXPECT_EQ(postgres("ALTER SCHEMA s RENAME TO r;\nALTER TYPE pair RENAME ATTRIBUTE x TO z"),
            "1 BREAKS_CODE s; 2 BREAKS_CODE pair.x");
  EXPECT_EQ(
      postgres("CREATE TABLE logs (n int); DELETE FROM logs; CREATE TEMP TABLE t (); TRUNCATE t"),
      "");

  const Linted mariadb("mariadb", R"(CREATE TABLE t (id INT PRIMARY KEY, a INT);
    CREATE PROCEDURE wipe() TRUNCATE t; CREATE PROCEDURE cut() ALTER TABLE t DROP a)");
  for (const char* loss : {"ALTER TABLE t DROP IF EXISTS a", "CALL wipe()", "CALL cut()",
                           "DELETE IGNORE FROM t", "DELETE u FROM t u"}) {
    EXPECT_THAT(mariadb(loss), HasSubstr("1 DATA_LOSS")) << loss;
  }
  EXPECT_EQ(mariadb("ALTER TABLE t CHANGE a a INT, ADD UNIQUE (a)"), "1 MAY_FAIL t");

  const Linted clickhouse("clickhouse",
                          "CREATE TABLE t (id Int32, a Int32, d Date) ENGINE = MergeTree "
                          "PARTITION BY d ORDER BY id;\nCREATE TABLE s AS t;");
  for (const char* loss :
       {"ALTER TABLE t ON CLUSTER c DROP COLUMN a", "ALTER TABLE t (DROP COLUMN a)",
        "ALTER TABLE t REPLACE PARTITION '2020-01-01' FROM s",
        "ALTER TABLE t MODIFY TTL d + INTERVAL 1 DAY"}) {
    EXPECT_THAT(clickhouse(loss), HasSubstr("1 DATA_LOSS")) << loss;
  }
  EXPECT_EQ(Linted("sqlite", "CREATE TABLE t (id INT, a INT)")(
                "CREATE TABLE n (id INT, a INT); INSERT INTO n (id) SELECT id FROM t;\n"
                "DROP TABLE t; ALTER TABLE n RENAME TO t"),
            "2 TABLE_REWRITE t; 2 DATA_LOSS t.a");
}

TEST(Lint, MysqlIsAskedWhatItCanDoBesideWriters) {
  for (const char* server : {"mariadb", "mysql84", "mysql96"}) {
    SCOPED_TRACE(server);
    const Linted lint(server,
                      "CREATE TABLE t (id INT PRIMARY KEY, a INT, s VARCHAR(20)); CREATE VIEW v AS "
                      "SELECT id FROM t");
    EXPECT_EQ(lint("ALTER TABLE t ADD b INT;\nCREATE INDEX by_a ON t (a);\nALTER TABLE t MODIFY s "
                   "VARCHAR(30);"),
              "");
    EXPECT_EQ(lint("CREATE TABLE n (a INT);\nALTER TABLE n MODIFY a BIGINT NOT NULL;\nDELETE FROM "
                   "n;\nDROP TABLE n"),
              "");
    EXPECT_EQ(lint("ALTER TABLE t MODIFY a BIGINT"), "1 TABLE_REWRITE t");
    EXPECT_EQ(lint("ALTER TABLE t MODIFY s VARCHAR(5)"), "1 TABLE_REWRITE t; 1 DATA_LOSS t.s");
    EXPECT_EQ(lint("ALTER TABLE t MODIFY a INT NOT NULL"), "1 TABLE_REWRITE t; 1 MAY_FAIL t.a");
    EXPECT_EQ(lint("CREATE UNIQUE INDEX one_a ON t (a)"), "1 MAY_FAIL t");
    EXPECT_EQ(lint("ALTER TABLE t ADD KEY (a), LOCK=SHARED"), "1 LONG_LOCK t");
    EXPECT_THAT(lint("ALTER TABLE t DROP a, ADD a INT"), HasSubstr("1 DATA_LOSS t.a"));
    EXPECT_EQ(lint("ALTER TABLE t RENAME COLUMN a TO b;\nRENAME TABLE t TO u;\nDROP VIEW v"),
              "2 BREAKS_CODE t; 3 BREAKS_CODE v");
    EXPECT_EQ(lint("ALTER TABLE t CHANGE a b INT"), "1 BREAKS_CODE t.a");
    EXPECT_EQ(lint("TRUNCATE TABLE t;\nDELETE FROM t;\nDELETE FROM t WHERE id = 1;\nDROP TABLE t"),
              "1 DATA_LOSS t; 2 DATA_LOSS t; 4 DATA_LOSS t");
  }
}

TEST(Lint, ClickHouseTellsOfItsMutations) {
  const Linted lint("clickhouse",
                    "CREATE TABLE t (id Int32, a Int32, d Date) ENGINE = MergeTree PARTITION BY "
                    "toYear(d) ORDER BY id;");
  EXPECT_EQ(lint("ALTER TABLE t ADD COLUMN b String;\nALTER TABLE t DROP COLUMN b"), "");
  EXPECT_EQ(lint("ALTER TABLE t MODIFY COLUMN a Int64"), "1 TABLE_REWRITE t");
  EXPECT_EQ(lint("ALTER TABLE t UPDATE a = 1 WHERE id = 1;\nALTER TABLE t DROP COLUMN a"),
            "1 TABLE_REWRITE t; 2 DATA_LOSS t.a");
  EXPECT_EQ(lint("ALTER TABLE t DROP PARTITION 2020;\nTRUNCATE TABLE t"),
            "1 DATA_LOSS t; 2 DATA_LOSS t");
  EXPECT_EQ(lint("CREATE TABLE n AS t;\nINSERT INTO n SELECT * FROM t;\nEXCHANGE TABLES n AND "
                 "t;\nDROP TABLE n"),
            "4 TABLE_REWRITE t");
}

TEST(Lint, ASqliteRebuildLosesOnlyWhatItsCopyLacks) {
  const Linted lint("sqlite", "CREATE TABLE t (id INTEGER PRIMARY KEY, a INT)");
  EXPECT_EQ(lint("CREATE TABLE n (id INTEGER PRIMARY KEY);\nINSERT INTO n SELECT id FROM t;\nDROP "
                 "TABLE t;\nALTER TABLE n RENAME TO t"),
            "3 TABLE_REWRITE t; 3 DATA_LOSS t.a");
  EXPECT_EQ(lint("CREATE INDEX i ON t (a);\nDROP TABLE t"), "1 LONG_LOCK t; 2 DATA_LOSS t");
  EXPECT_EQ(lint("ALTER TABLE t ADD b TEXT"), "");
}

}  // namespace
}  // namespace lockstep::test
