#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <filesystem>

#include "base/text.h"
#include "schema/postgres_support.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::Not;
using Arguments = std::vector<std::string>;

// A folder with a mapping file, and the database that it migrates.
class Project {
 public:
  explicit Project(const std::string& server, const std::string& sql = "") : database(server, sql) {
    const bool needs_scratch = server != "sqlite";
    write("lockstep.yaml",
          fmt::format("connections:\n  app: ${{APP_URL}}\nmigrations:\n  app:\n    schema: "
                      "models.py\n    folder: m\n{}",
                      needs_scratch ? "    scratch: " + database.url() + '\n' : ""));
    fs::create_directory(folder.file("m"));
  }

  void write(const std::string& name, const std::string& text) const { put(folder, name, text); }
  std::string read(const std::string& name) const { return read_file(folder.file(name), 1 << 20); }
  size_t files() const {
    return static_cast<size_t>(std::distance(fs::directory_iterator(folder.file("m")), {}));
  }

  void declare(const std::string& columns) const {
    write("models.py", fmt::format("import sqlalchemy as sa\nmetadata = sa.MetaData()\n"
                                   "sa.Table('users', metadata, sa.Column('id', sa.Integer, "
                                   "primary_key=True, autoincrement=False),\n"
                                   "  sa.Column('name', sa.String(40), nullable=False), {} "
                                   "info={{'engine': 'MergeTree', 'order_by': ['id']}})\n",
                                   columns));
  }

  Launch launch() const {
    return {.folder = folder.path(), .environment = {"APP_URL=" + database.url()}};
  }

  Finished migrate(Arguments arguments) const {
    if (fs::exists(folder.file("models.py"))) {
      arguments.insert(arguments.end(),
                       {"--python", required_variable("LOCKSTEP_TEST_SQLALCHEMY2")});
    }
    arguments.insert(arguments.begin(), "migrate");
    return run_lockstep(arguments, launch());
  }

  // All that it printed.
  std::string expect(int code, const Arguments& arguments) const {
    const Finished run = migrate(arguments);
    EXPECT_EQ(run.code, code) << join(arguments, " ") << '\n' << run.out << run.err;
    return run.out + run.err;
  }

  std::string create(const std::string& table) const {
    return fmt::format("CREATE TABLE {} (n INT){};\n", table,
                       database.server() == "clickhouse" ? " ENGINE = MergeTree ORDER BY n" : "");
  }

  bool has_table(const std::string& table) const {
    return contains(run_lockstep({"schema", "snapshot", database.url()}).out,
                    fmt::format(R"("name": "{}")", table));
  }

  TemporaryFolder folder;
  Database database;
};

class Migrate : public testing::TestWithParam<std::string> {};

TEST_P(Migrate, GoesFromModelsToTheGateAndBackWithItsRows) {
  const Project project(GetParam());
  project.declare("");
  project.expect(0, {"make", "first"});
  EXPECT_THAT(project.expect(1, {"status"}), HasSubstr("1 pending"));
  EXPECT_THAT(project.expect(0, {"up", "--dry-run"}), HasSubstr("CREATE TABLE"));
  EXPECT_FALSE(project.has_table("users"));
  project.expect(0, {"up"});
  project.database.execute("INSERT INTO users (id, name) VALUES (1, 'Ada'), (2, 'Bo');");
  project.expect(0, {"check"});
  EXPECT_THAT(project.expect(0, {"make", "nothing"}), Not(HasSubstr("Wrote")));

  const std::string type = GetParam() == "clickhouse" ? "Nullable(Int32)" : "INTEGER";
  project.write("m/0002_by_hand.sql", "-- upgrade\nALTER TABLE users ADD COLUMN age " + type +
                                          ";\nINSERT INTO users (id, name, age) VALUES (3, 'C;y', "
                                          "7);\n-- rollback\nALTER TABLE users DROP COLUMN age;\n");
  EXPECT_THAT(project.expect(1, {"check"}), HasSubstr("drop column users.age"));
  EXPECT_THAT(project.expect(2, {"make", "third"}), HasSubstr("DESTRUCTIVE_CHANGE"));
  EXPECT_EQ(project.files(), 3);

  project.declare("sa.Column('age', sa.Integer), sa.Column('city', sa.String(20)),");
  project.expect(0, {"make", "third"});
  EXPECT_THAT(project.read("m/0003_third.sql"),
              testing::AllOf(HasSubstr("city"), Not(HasSubstr("users.age"))));
  EXPECT_THAT(project.expect(0, {"up"}),
              HasSubstr("applied 0002_by_hand.sql\napplied 0003_third.sql\n"));
  project.expect(0, {"check"});
  project.expect(0, {"status"});
  EXPECT_EQ(plan_of(project.database.url(), project.folder.file("m/snapshot.json")), "");

  EXPECT_THAT(project.expect(0, {"down"}), HasSubstr("Reverted 1 migration."));
  project.expect(0, {"down", "--to", "1"});
  EXPECT_EQ(project.database.execute("SELECT name FROM users ORDER BY id;"), "Ada\nBo\nC;y");
  EXPECT_FALSE(project.has_table("users.age"));
  EXPECT_THAT(project.expect(1, {"status"}), HasSubstr("2 pending, 1 applied"));
}

TEST_P(Migrate, RecordsHowFarAFailureGotAndGoesOnFromThere) {
  const Project project(GetParam());
  const bool rolls_back = GetParam() == "sqlite" || GetParam() == "postgres";
  project.write("m/1_a.sql", project.create("a"));
  project.write("m/2_b.sql", project.create("b") + "ALTER TABLE absent ADD COLUMN n INT;\n");
  EXPECT_THAT(project.expect(2, {"up"}),
              testing::AllOf(HasSubstr("m/2_b.sql:2: "),
                             HasSubstr(rolls_back ? "no statement" : "1 of 2 statements")));
  EXPECT_TRUE(project.has_table("a"));
  EXPECT_EQ(project.has_table("b"), !rolls_back);
  EXPECT_THAT(project.expect(1, {"status"}),
              HasSubstr(rolls_back ? "1 pending" : "1 partly applied"));
  if (!rolls_back) {
    project.write("m/2_b.sql", project.create("other") + project.create("c"));
    EXPECT_THAT(project.expect(2, {"up"}), HasSubstr("MIGRATION_EDITED"));
    EXPECT_THAT(project.expect(2, {"down"}), HasSubstr("MIGRATION_UNFINISHED"));
  }
  project.write("m/2_b.sql", project.create("b") + project.create("c"));
  project.expect(0, {"up"});
  EXPECT_TRUE(project.has_table("c"));
  project.expect(0, {"status"});
}

TEST_P(Migrate, RevertsAnAdoptedMigrationOnlyWithConsent) {
  const Project project(GetParam());
  const auto reversible = [&](const std::string& table) {
    return project.create(table) + "-- rollback\nDROP TABLE " + table + ";\n";
  };
  project.database.execute(project.create("a") + "INSERT INTO a VALUES (5);");
  project.write("m/1_a.sql", reversible("a"));
  project.expect(0, {"up", "--baseline"});
  project.write("m/2_b.sql", reversible("b"));
  project.write("m/1_a.sql", "-- Edited.\n" + reversible("a"));
  project.expect(0, {"up", "--accept-edited", "1"});

  EXPECT_THAT(project.expect(2, {"down", "--to", "0"}), HasSubstr("DESTRUCTIVE_CHANGE"));
  EXPECT_TRUE(project.has_table("b"));
  project.expect(0, {"down"});
  EXPECT_THAT(project.expect(2, {"down"}), HasSubstr("1_a.sql was adopted with --baseline"));
  EXPECT_THAT(project.expect(0, {"down", "--dry-run"}), HasSubstr("DROP TABLE a"));
  EXPECT_EQ(project.database.execute("SELECT n FROM a;"), "5");

  project.expect(0, {"down", "--allow-destructive"});
  project.expect(0, {"up", "--to", "1"});
  project.expect(0, {"down"});
  EXPECT_FALSE(project.has_table("a"));
}

TEST_P(Migrate, RefusesASecondRunnerAndSurvivesAKilledOne) {
  const Project project(GetParam());
  const std::map<std::string, std::string> waits{
      {"postgres", "SELECT pg_sleep(60)"},
      {"clickhouse", "SELECT sleepEachRow(1) FROM numbers(30) SETTINGS max_block_size = 1"},
      {"sqlite",
       "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT count(*) FROM c"}};
  const std::string wait = waits.contains(GetParam()) ? waits.at(GetParam()) : "DO SLEEP(60)";
  project.write("m/1_slow.sql",
                "-- transaction: off\n" + project.create("a") + wait + ";\n" + project.create("b"));
  Process first(lockstep_command({"migrate", "up", "--verbose"}), project.launch());
  wait_until([&] { return contains(first.err_so_far(), wait); });
  EXPECT_THAT(project.expect(2, {"up"}), HasSubstr("MIGRATION_LOCKED"));
  first.signal(SIGKILL);
  first.wait();
  EXPECT_THAT(project.expect(2, {"up", "--break-lock", "--lock-timeout", "30s"}),
              HasSubstr("1_slow.sql:3: a run ended during this statement"));
  EXPECT_FALSE(project.has_table("b"));
  project.expect(0, {"up", "--resume", "skip", "--lock-timeout", "30s"});
  EXPECT_TRUE(project.has_table("b"));
}

INSTANTIATE_TEST_SUITE_P(Engines, Migrate,
                         testing::Values("sqlite", "postgres", "mariadb", "mysql84", "mysql96",
                                         "clickhouse"),
                         [](const auto& each) { return each.param; });

TEST(MigrateFiles, AnEditedMissingOrMisnumberedOneStopsEverything) {
  const Project project("sqlite");
  const std::string first = "-- upgrade\n" + project.create("a") + "-- rollback\nDROP TABLE a;\n";
  project.write("m/0002_a.sql", first);
  project.expect(0, {"up"});
  project.write("m/0003_b.sql", project.create("b"));
  const auto refuses = [&](const std::string& file, const std::string& text, const char* cause) {
    project.write(file, text);
    EXPECT_THAT(project.expect(2, {"up"}), HasSubstr(cause));
    EXPECT_FALSE(project.has_table("b"));
    fs::remove(project.folder.file(file));
  };
  refuses("m/0001_early.sql", "", "MIGRATION_OUT_OF_ORDER");
  refuses("m/notes.sql", "", "INVALID_MIGRATION");
  refuses("m/4_x.sql", "SELECT 1\n-- rollback\nSELECT 2;",
          "4_x.sql:2: -- rollback stands inside a statement");
  refuses("m/4_x.sql", "SELECT 1;\n-- down\nDROP TABLE a;",
          "4_x.sql:2: the line that starts the reverse");
  refuses("m/4_x.sql", "SELECT 1;\n-- upgrade\n", "must come before all SQL");
  refuses("m/4_x.sql", "-- lockstep migration, format 2\n", "FORMAT_TOO_NEW");
  refuses("m/0002_a.sql", first + "-- a note\n", "MIGRATION_EDITED");
  EXPECT_THAT(project.expect(2, {"up"}), HasSubstr("MIGRATION_MISSING"));

  project.write("m/0002_a.sql", "\xEF\xBB\xBF" + replace_all(first, "\n", "\r\n") + "\r\n");
  project.expect(0, {"up"});
  EXPECT_THAT(project.expect(2, {"down", "--to", "0"}), HasSubstr("MIGRATION_IRREVERSIBLE"));
  project.write("m/0003_b.sql", project.create("b") + "--Rollback:\nDROP TABLE b");
  project.expect(0, {"down", "--to", "0", "--accept-edited", "3"});
  EXPECT_FALSE(project.has_table("a"));
}

TEST(MigrateFiles, TwoBranchesMergeAsTheyAre) {
  const Project project("sqlite");
  const auto reversible = [&](const std::string& table) {
    return project.create(table) + "-- rollback\nDROP TABLE " + table + ";\n";
  };
  project.write("lockstep.yaml",
                "connections: {app: '${APP_URL}'}\nmigrations: {app: {schema: s.sql, folder: m}}");
  project.write("s.sql", project.create("a") + project.create("b"));
  project.write("m/1_b.sql", reversible("b"));
  project.expect(0, {"up"});
  project.write("m/1_a.sql", reversible("a"));
  project.write("m/snapshot.json", "{\n<<<<<<< HEAD\n=======\n>>>>>>> b\n}");
  EXPECT_THAT(project.expect(1, {"check"}), HasSubstr("holds conflict markers"));
  project.expect(0, {"make", "merge"});
  project.expect(0, {"check"});
  EXPECT_THAT(project.expect(0, {"up"}), HasSubstr("applied 1_a.sql\nApplied 1"));
  EXPECT_THAT(project.expect(0, {"down"}), HasSubstr("reverted 1_a.sql"));

  project.write("m/2_c.sql", reversible("c"));
  fs::rename(project.folder.file("m/1_a.sql"), project.folder.file("aside"));
  fs::rename(project.folder.file("m/1_b.sql"), project.folder.file("m/1_renamed.sql"));
  project.expect(0, {"up"});
  fs::rename(project.folder.file("aside"), project.folder.file("m/1_a.sql"));
  EXPECT_THAT(project.expect(2, {"up"}), HasSubstr("--allow-out-of-order"));
  project.expect(0, {"up", "--allow-out-of-order"});
  EXPECT_THAT(project.expect(0, {"status"}), HasSubstr("3 applied"));
  fs::remove(project.folder.file("m/1_a.sql"));
  EXPECT_THAT(project.expect(2, {"up"}), HasSubstr("MIGRATION_MISSING"));

  project.write("m/2_d.sql", "ALTER TABLE c ADD m INT");
  EXPECT_THAT(project.expect(1, {"check"}),
              HasSubstr("2_c.sql, 2_d.sql share numbers, but their order matters"));
}

TEST(MigrateFiles, ARepeatableOneRunsLastAndAgainWhenItChanges) {
  const Project project("postgres");
  project.declare("");
  project.expect(0, {"make", "first"});
  project.write("m/R__names.sql", "CREATE OR REPLACE VIEW names AS SELECT name FROM users");
  EXPECT_THAT(project.expect(0, {"up"}), HasSubstr("0001_first.sql\napplied R__names.sql\n"));
  EXPECT_THAT(project.expect(0, {"up"}), HasSubstr("Nothing to apply"));
  project.write("m/R__names.sql", "CREATE OR REPLACE VIEW names AS SELECT name, id FROM users");
  EXPECT_THAT(project.expect(1, {"status"}), HasSubstr("1 pending, 1 applied"));
  project.write("models.py", replace_all(project.read("models.py"), "String(40)", "Text"));
  project.expect(0, {"make", "wider"});
  project.expect(0, {"check"});
  project.expect(0, {"up"});
  EXPECT_EQ(project.database.execute("SELECT count(id) FROM names"), "0");
  EXPECT_THAT(project.expect(0, {"down"}), HasSubstr("reverted 0002_wider.sql\nReverted 1"));
  EXPECT_THAT(project.expect(0, {"up"}), HasSubstr("Applied 2"));
  project.write("m/0003_aside.sql", "DROP VIEW IF EXISTS names");
  project.expect(0, {"up"});
  EXPECT_EQ(project.database.execute("SELECT count(id) FROM names"), "0");
}

TEST(MigrateFiles, NoneIsWrittenThatBuildsOnARepeatableOne) {
  const Project project("postgres");
  project.write("lockstep.yaml",
                "connections: {app: '${APP_URL}'}\nmigrations: {app: {schema: s.sql, folder: m}}");
  project.write("m/R__v.sql", "CREATE OR REPLACE VIEW v AS SELECT 1 AS n");
  project.write("s.sql", "CREATE VIEW v AS SELECT 1 AS n; CREATE VIEW w AS TABLE v");
  EXPECT_THAT(project.expect(2, {"make", "w"}), HasSubstr("a new database would fail"));
}

TEST(MigrateFiles, LintGatesAndCheckAndADryRunOnlyShowItsFindings) {
  const Project project("postgres");
  project.declare("");
  project.expect(0, {"make", "first"});
  project.expect(0, {"lint"});
  project.write("m/0002_wipe.sql", "-- upgrade\nTRUNCATE users;\n");
  const std::string finding = "m/0002_wipe.sql:2: deletes every row of users [DATA_LOSS]";
  EXPECT_THAT(project.expect(1, {"lint"}), HasSubstr(finding));
  EXPECT_THAT(project.expect(0, {"check"}), HasSubstr(finding));
  EXPECT_THAT(project.expect(0, {"check", "--format=markdown"}), HasSubstr("| `DATA_LOSS` |"));
  project.expect(0, {"up", "--to=1"});
  EXPECT_THAT(project.expect(0, {"up", "--dry-run"}), HasSubstr("-- " + finding));
  project.expect(0, {"lint", "--from=3"});
}

TEST(MigrateFiles, BaselineAdoptsOnlyADatabaseWithTheirSchema) {
  const Project project("sqlite", "CREATE TABLE a (n INT); INSERT INTO a VALUES (5)");
  project.write("m/1_a.sql", project.create("a"));
  project.write("m/2_b.sql", project.create("b"));
  EXPECT_THAT(project.expect(2, {"up", "--baseline"}),
              testing::AllOf(HasSubstr("create table b"), HasSubstr("BASELINE_REFUSED")));
  project.expect(0, {"up", "--baseline", "--to", "1"});
  EXPECT_THAT(project.expect(2, {"up", "--baseline"}), HasSubstr("BASELINE_REFUSED"));
  EXPECT_THAT(project.expect(0, {"up"}), HasSubstr("Applied 1 migration."));
  EXPECT_EQ(project.database.execute("SELECT n FROM a"), "5");
}

TEST(MigrateFiles, SeveralDatabasesShareOneFileAndASpoiltSnapshotIsRebuilt) {
  const Project project("sqlite");
  project.write("lockstep.yaml",
                "connections: {a: a.db, b: 'sqlite:///b.db'}\nmigrations:\n  a: {schema: a.sql}\n  "
                "b: {schema: b.sql}\n");
  project.write("a.sql", project.create("t"));
  project.expect(2, {"make", "first"});
  project.write("b.sql", project.create("u"));
  project.expect(0, {"make", "first", "-d", "b"});
  const std::string snapshot = project.read("migrations/a/snapshot.json");
  project.write("migrations/a/snapshot.json", "<<<<<<< HEAD\n" + snapshot);
  project.expect(0, {"make", "second"});
  EXPECT_EQ(project.read("migrations/a/snapshot.json"), snapshot);
  EXPECT_THAT(project.expect(0, {"up", "--format", "json"}), HasSubstr(R"("verdict": "match")"));
  EXPECT_THAT(project.expect(2, {"down"}), HasSubstr("name it with -d"));
  project.write("a.sql", "CREATE TABLE t (m INT)");
  project.expect(0, {"make", "rename", "-d", "a", "--rename", "t.n=m"});
  project.expect(0, {"check"});
  project.write("a.sql", "");
  project.expect(0, {"make", "drop", "-d", "a", "--allow-destructive"});
  EXPECT_THAT(project.read("migrations/a/0003_drop.sql"),
              HasSubstr("-- destructive: data loss\nDROP TABLE"));
}

TEST(MigratePostgres, RunsWhatNoTransactionMayHoldAndKeepsSettingsToTheirMigration) {
  const Project project("postgres");
  project.write(
      "m/1_a.sql",
      "CREATE SCHEMA s; SET search_path = s;\nCREATE TYPE e AS ENUM ('a'); CREATE TABLE t (v e);\n"
      "CREATE INDEX CONCURRENTLY ON t (v);\nALTER TYPE e ADD VALUE 'b';\nINSERT INTO t VALUES "
      "('b');");
  project.write("m/2_b.sql", "BEGIN;\n" + project.create("b") + "COMMIT;");
  project.expect(0, {"up"});
  EXPECT_EQ(project.database.execute("SELECT v FROM s.t UNION ALL SELECT NULL FROM public.b"), "b");
  project.write("m/3_c.sql", "COPY b FROM stdin;\n1\n\\.\n");
  EXPECT_THAT(project.expect(2, {"up"}), HasSubstr("STATEMENT_REFUSED"));
}

}  // namespace
}  // namespace lockstep::test
