// A file of tests/cases/schemas_mysql or schemas_sqlite has these parts, each after "== NAME":
//   old, new   the two states; every table of the first holds rows, for row_judge.h
//   plan       the operations
//   options    for the diff
//   keeps      queries that give the same rows before the plan, after it, and after its reverse
//   then       QUERY => ROWS, after the plan

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include <nlohmann/json.hpp>
#include "base/text.h"
#include "schema/postgres_support.h"
#include "schema/row_judge.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

using testing::HasSubstr;
using Options = std::vector<std::string>;

struct EngineCase {
  std::string path;
  std::string server;
};

std::string name_of(const EngineCase& each) {
  return replace_all(std::filesystem::path(each.path).stem().string(), "-", "_") + '_' +
         each.server;
}

void PrintTo(const EngineCase& each, std::ostream* out) { *out << name_of(each); }

std::vector<EngineCase> engine_cases() {
  std::vector<EngineCase> cases;
  for (const std::string server : {"sqlite", "mariadb", "mysql84", "mysql96"}) {
    const std::string folder = server == "sqlite" ? "schemas_sqlite" : "schemas_mysql";
    for (const auto& entry :
         std::filesystem::directory_iterator(project_path("tests/cases/" + folder))) {
      cases.push_back({entry.path(), server});
    }
  }
  return cases;
}

std::map<std::string, std::string> parts_of(const std::string& path) {
  std::map<std::string, std::string> parts;
  std::string name;
  for (const std::string& line : split(read_file(path, 1 << 20), '\n')) {
    if (line.starts_with("== ")) {
      name = line.substr(3);
    } else if (!line.empty()) {
      parts[name] += line + '\n';
    }
  }
  return parts;
}

Options scratch_for(const Database& database, Options options = {}) {
  if (database.server() != "sqlite") {
    options.insert(options.end(), {"--scratch", database.url()});
  }
  return options;
}

Options with(Options options, const Options& more) {
  options.insert(options.end(), more.begin(), more.end());
  return options;
}

class EngineCases : public testing::TestWithParam<EngineCase> {};

TEST_P(EngineCases, ThePlanArrivesAndItsReverseReturns) {
  auto parts = parts_of(GetParam().path);
  const TemporaryFolder folder;
  const Database database(GetParam().server, parts["old"]);
  const std::string wanted = put(folder, "new.sql", parts["new"]);
  const std::string before =
      put(folder, "old.json", run_lockstep({"schema", "snapshot", database.url()}).out);
  const Options options = scratch_for(
      database, parts.contains("options") ? split(trim(parts["options"]), ' ') : Options());
  const auto rows = [&] { return parts.contains("keeps") ? database.execute(parts["keeps"]) : ""; };
  const std::string kept = rows();
  const Finished plan =
      schema_diff(database.url(), wanted, with(options, {"--verify", "--format=json"}));
  const Finished reverse = schema_diff(before, wanted, with(options, {"--down", "--format=json"}));
  EXPECT_EQ(plan_lines(plan), parts["plan"]);
  const RowJudge judge(database);

  // Applications turn foreign keys on, and a rebuild must not cascade then.
  const std::string prefix = GetParam().server == "sqlite" ? "PRAGMA foreign_keys = ON;\n" : "";
  database.execute(prefix + schema_diff(before, wanted, with(options, {"--format", "sql"})).out);
  EXPECT_EQ(judge.faults_after(plan.out), "");
  EXPECT_EQ(plan_of(database.url(), wanted, scratch_for(database)), "");
  EXPECT_EQ(rows(), kept);
  if (const std::string_view then = trim(parts["then"]); !then.empty()) {
    EXPECT_EQ(database.execute(std::string(then.substr(0, then.find(" => ")))),
              then.substr(then.find(" => ") + 4));
  }
  const RowJudge reverse_judge(database, RowJudge::Coverage::any);
  database.execute(prefix +
                   schema_diff(before, wanted, with(options, {"--format", "sql", "--down"})).out);
  EXPECT_EQ(reverse_judge.faults_after(reverse.out), "");
  EXPECT_EQ(plan_of(database.url(), before), "");
  EXPECT_EQ(rows(), kept);
}

// A statement that states its algorithm fails if the server disagrees.
TEST_P(EngineCases, AnOnlinePlanStatesItsLockOrSaysWhyNot) {
  auto parts = parts_of(GetParam().path);
  const Database database(GetParam().server, parts["old"]);
  const Database wanted(GetParam().server, parts["new"]);
  const Options options = with(
      parts.contains("options") ? split(trim(parts["options"]), ' ') : Options(), {"--online"});
  const Finished plan = schema_diff(database.url(), wanted.url(), with(options, {"--format=json"}));
  if (plan.code == 2 || GetParam().server == "sqlite") {
    EXPECT_EQ(plan.code == 2, contains(plan.err, "NOT_ONLINE")) << plan.err;
    return;
  }
  const nlohmann::json report = nlohmann::json::parse(plan.out);
  for (const auto& operation : report.at("operations")) {
    const std::string text = operation.dump();
    if (contains(text, "long_lock") && !operation.at("sql").empty()) {
      EXPECT_THAT(text, HasSubstr("cannot be done online"));
    }
  }
  database.execute(schema_diff(database.url(), wanted.url(), with(options, {"--format=sql"})).out);
  EXPECT_EQ(plan_of(database.url(), wanted.url()), "");
}

INSTANTIATE_TEST_SUITE_P(MysqlSqlite, EngineCases, testing::ValuesIn(engine_cases()),
                         [](const auto& each) { return name_of(each.param); });

TEST(MysqlSqlite, ATablesChangesShareOneStatementThatStatesItsLock) {
  for (const char* server : {"mariadb", "mysql84"}) {
    const Database from(server, "CREATE TABLE t (id INT PRIMARY KEY, gone INT)");
    const Database to(server, "CREATE TABLE t (id INT PRIMARY KEY, a INT, KEY by_a (a))");
    EXPECT_EQ(
        schema_diff(from.url(), to.url(), {"--format=sql", "--online"}).out,
        "-- destructive: data loss\nALTER TABLE `t`\n  DROP COLUMN `gone`,\n  ADD COLUMN `a` " +
            std::string(server == std::string("mariadb") ? "int(11)" : "int") +
            ",\n  ADD KEY `by_a` (`a`),\n  ALGORITHM=INPLACE, LOCK=NONE;\n");
  }
}

TEST(MysqlSqlite, SequencesAndSystemVersioningArriveAndReturn) {
  const std::string before = R"(CREATE SEQUENCE kept; CREATE SEQUENCE gone; DO nextval(kept);
    CREATE TABLE a (id INT PRIMARY KEY, n INT DEFAULT nextval(gone));
    CREATE TABLE b (id INT PRIMARY KEY, n INT) WITH SYSTEM VERSIONING; CREATE TABLE c (id INT PRIMARY KEY);
    INSERT INTO b VALUES (1, 1); UPDATE b SET n = 2;)";
  const Database database("mariadb", before);
  const Database original("mariadb", before);
  const Database wanted("mariadb", R"(CREATE SEQUENCE kept INCREMENT BY 5; CREATE SEQUENCE ticket;
    CREATE TABLE a (id INT PRIMARY KEY, n INT DEFAULT nextval(ticket)) WITH SYSTEM VERSIONING;
    CREATE TABLE b (id INT PRIMARY KEY, n BIGINT, note TEXT) WITH SYSTEM VERSIONING;
    CREATE TABLE c (id INT PRIMARY KEY, s TIMESTAMP(6) AS ROW START, e TIMESTAMP(6) AS ROW END,
                    PERIOD FOR SYSTEM_TIME (s, e)) WITH SYSTEM VERSIONING)");
  for (const Database* goal : {&wanted, &original}) {
    database.execute(schema_diff(database.url(), goal->url(), {"--format=sql"}).out);
    EXPECT_EQ(schema_diff(database.url(), goal->url()).out, "The schemas match.\n");
    EXPECT_EQ(database.execute(
                  "SELECT n FROM b FOR SYSTEM_TIME ALL ORDER BY n; SELECT nextval(kept) > 1"),
              "1\n2\n1");
  }
}

constexpr const char* kModels = R"(
import sqlalchemy as sa
metadata = sa.MetaData()
sa.Table("users", metadata, sa.Column("id", sa.Integer, primary_key=True),
         sa.Column("name", sa.String(LENGTH), nullable=False, default="hello"))
)";

TEST(MysqlSqlite, ModelsMeetTheirDatabaseWithOrWithoutPythonDefaults) {
  const TemporaryFolder folder;
  const std::string same = put(folder, "same.py", replace_all(kModels, "LENGTH", "255"));
  const std::string wider = put(folder, "wider.py", replace_all(kModels, "LENGTH", "500"));
  for (const std::string server : {"sqlite", "mariadb", "mysql84"}) {
    for (const std::string_view fallback : {"", " DEFAULT 'hello'"}) {
      const Database database(
          server,
          fmt::format(
              "CREATE TABLE users (id INTEGER PRIMARY KEY {}, name VARCHAR(255) NOT NULL{});"
              "CREATE VIEW v AS SELECT name FROM users",
              server == "sqlite" ? "" : "AUTO_INCREMENT", fallback));
      const Options options =
          scratch_for(database, {"--python", required_variable("LOCKSTEP_TEST_SQLALCHEMY2")});
      EXPECT_EQ(plan_of(database.url(), same, options), "") << server;
      if (fallback.empty()) {
        EXPECT_EQ(plan_of(database.url(), wider, options),
                  fmt::format(
                      "{} [caution, table_rewrite, long_lock]\n",
                      server == "sqlite" ? "rebuild_table users" : "alter_column_type users.name"));
      }
    }
  }
}

TEST(MysqlSqlite, PythonDefaultsAreStableAndInSqlalchemysOwnSpelling) {
  const TemporaryFolder folder;
  const std::string models = put(folder, "models.py", R"(
import datetime, uuid
from sqlalchemy import *
metadata = MetaData()
Table("t", metadata, Column("id", Integer), Column("raw", LargeBinary, default=b"\x00"),
      Column("doc", JSON, default=JSON.NULL), Column("token", Uuid, default=uuid.UUID(int=5)),
      Column("day", DateTime, default=datetime.datetime(2020, 1, 1)),
      Column("slip", DateTime, default=datetime.datetime.now()), Column("fresh", Uuid, default=uuid.uuid4()))
Table("a", metadata, info={"view": "SELECT id FROM b"})
Table("b", metadata, info={"view": "SELECT id FROM t"})
)");
  const Database database("sqlite", "CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (1)");
  const Options python{"--python", required_variable("LOCKSTEP_TEST_SQLALCHEMY2")};
  database.execute(schema_diff(database.url(), models, with(python, {"--format=sql"})).out);
  EXPECT_EQ(database.execute("SELECT * FROM t"),
            "1||null|00000000000000000000000000000005|2020-01-01 00:00:00.000000||");
  EXPECT_EQ(plan_of(database.url(), models, python), "");
}

TEST(MysqlSqlite, TheCaseOfATableInARoutineCounts) {
  const Database upper("mariadb", "CREATE PROCEDURE p() UPDATE Foo SET a = 1");
  const Database lower("mariadb", "CREATE PROCEDURE p() update foo set A = 1");
  const Database same("mariadb", "CREATE PROCEDURE p() update Foo set A = 1");
  EXPECT_EQ(schema_diff(upper.url(), lower.url()).code, 1);
  EXPECT_EQ(plan_of(upper.url(), same.url()), "");
}

std::string labelled(const std::string& face) {
  return fmt::format(
      "SET NAMES utf8mb4; CREATE TABLE t (e ENUM('a', '?', 'b{0}'), s SET('a', 'b', '{0}')) "
      "CHARSET utf8mb4 COLLATE utf8mb4_bin;",
      face);
}

TEST(MysqlSqlite, LabelsKeepCharactersThatTheServerPrintsAsQuestionMarks) {
  for (const char* server : {"mariadb", "mysql96"}) {
    const Database from(server, labelled("😀"));
    const Database to(server, labelled("😁"));
    const Finished done = schema_diff(from.url(), to.url(), {"--format", "sql"});
    EXPECT_THAT(done.out,
                testing::AllOf(HasSubstr("enum('a','?','b😁')"), HasSubstr("set('a','b','😁')")));
    from.execute(done.out);
    EXPECT_EQ(plan_of(from.url(), to.url()), "");
  }
}

TEST(MysqlSqlite, LabelsThatTheServerKeepsToItselfGetANotice) {
  const Database from("mysql84", labelled("😀"));
  const Database to("mysql84", labelled("😁"));
  EXPECT_THAT(schema_diff(from.url(), to.url()).out,
              testing::ContainsRegex("column t.e: .*NOT_READ_EXACTLY"));
}

TEST(MysqlSqlite, AStringFromALatin1ClientKeepsItsBytes) {
  const auto table = [](const char* letter) {
    return fmt::format(
        "SET NAMES latin1; CREATE TABLE t (v VARCHAR(9), CONSTRAINT c CHECK (v <> '\\'{}'));",
        letter);
  };
  const Database from("mysql84", table("\xE8"));
  const Database to("mysql84", table("\xE9"));
  const Finished done = schema_diff(from.url(), to.url(), {"--format", "sql"});
  EXPECT_THAT(done.out, HasSubstr("_latin1 0x27E9"));
  from.execute(done.out);
  EXPECT_EQ(plan_of(from.url(), to.url()), "");
}

TEST(MysqlSqlite, APlanArrivesThoughTheServerRenamesAForeignKeysIndex) {
  const std::string tables =
      "CREATE TABLE t (id NUMBER PRIMARY KEY); CREATE TABLE u (x NUMBER, FOREIGN KEY (x) "
      "REFERENCES t (id))";
  for (const char* server : {"mariadb", "mysql84"}) {
    const Database narrow(server, replace_all(tables, "NUMBER", "int"));
    const Database wide(server, replace_all(tables, "NUMBER", "bigint"));
    narrow.execute(schema_diff(narrow.url(), wide.url(), {"--format=sql"}).out);
    EXPECT_EQ(plan_of(narrow.url(), wide.url()), "") << server;
  }
}

TEST(MysqlSqlite, AConnectionsPasswordStaysOutOfTheSnapshot) {
  const Database database("mariadb",
                          "CREATE TABLE t (a int) CONNECTION = 'mysql://u:hunter2@h/d/t'");
  EXPECT_THAT(run_lockstep({"schema", "snapshot", database.url()}).out, HasSubstr("u:***@h"));
}

TEST(MysqlSqlite, FilesAsPeopleSaveThem) {
  const TemporaryFolder folder;
  const Database database("sqlite", "CREATE TABLE t (a int)");
  EXPECT_EQ(plan_of(database.url(), put(folder, "mac.sql", "-- Old\rCREATE TABLE t (a int);\r")),
            "");
  EXPECT_THAT(plan_of(database.url(), put(folder, "wide.json", std::string("\xFF\xFE{\0}\0", 6))),
              HasSubstr("save it as UTF-8"));
  EXPECT_THAT(plan_of(database.url(), project_path("tests/formats/v1/migrations")),
              HasSubstr("snapshot.json"));
}

TEST(MysqlSqlite, AFailedRebuildLosesNoRow) {
  const TemporaryFolder folder;
  const Database database("sqlite",
                          "CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE t (n INT); INSERT "
                          "INTO t VALUES (1), (1)");
  for (const std::string clause : {"UNIQUE ON CONFLICT IGNORE", "REFERENCES p"}) {
    const std::string wanted =
        put(folder, "new.sql",
            "CREATE TABLE p (id INTEGER PRIMARY KEY); CREATE TABLE t (n INT " + clause + ")");
    EXPECT_NE(Process({"sqlite3", database.name()},
                      {.input = schema_diff(database.url(), wanted, {"--format", "sql"}).out})
                  .wait()
                  .code,
              0);
    EXPECT_EQ(
        database.execute("SELECT count(*) FROM t; SELECT sql FROM sqlite_master WHERE name <> 'p'"),
        "2\nCREATE TABLE t (n INT)");
  }
}

TEST(MysqlSqlite, ScratchRefusesWhatReachesBeyondIt) {
  const TemporaryFolder folder;
  const Database real("mariadb", "CREATE TABLE t (n INT)");
  for (const std::string statement :
       {"USE DB; DROP TABLE t", "DROP TABLE DB.t", "/*!50001 DROP TABLE `DB` . `t` */",
        "DROP DATABASE DB", "RENAME TABLE DB.t TO u", "PREPARE s FROM 'DROP TABLE DB.t'",
        "CREATE VIEW DB.v AS SELECT 1",
        "CREATE TRIGGER g BEFORE INSERT ON DB.t FOR EACH ROW SET @a = 1"}) {
    const std::string file = put(
        folder, "bad.sql", "CREATE TABLE a (n INT);\n" + replace_all(statement, "DB", real.name()));
    EXPECT_THAT(plan_of(real.url(), file, scratch_for(real)),
                HasSubstr("STATEMENT_REFUSED: " + file + ":2: "))
        << statement;
  }
  EXPECT_EQ(real.execute("SHOW TABLES; SHOW TRIGGERS"), "t");
  EXPECT_THAT(plan_of(real.url(), put(folder, "a.sql", "")), HasSubstr("SCRATCH_REQUIRED"));
  EXPECT_THAT(plan_of(real.url(), put(folder, "a.sql", "CREATE PROCEDURE p() BEGIN SELECT 1; END;"),
                      scratch_for(real)),
              HasSubstr("needs a DELIMITER"));

  const Database file("sqlite");
  EXPECT_THAT(
      plan_of(file.url(), put(folder, "a.sql", "ATTACH '" + folder.file("other.db") + "' AS o")),
      HasSubstr("STATEMENT_REFUSED"));
  EXPECT_FALSE(std::filesystem::exists(folder.file("other.db")));
}

std::string findings(const Database& source, const Database& target, const Options& options = {}) {
  return plan_of(source.url(), target.url(), options);
}

TEST(AcrossEngines, ReportsWhatARowMigrationWouldLose) {
  const Database source("postgres", R"(
    CREATE TYPE mood AS ENUM ('up', 'down');
    CREATE TABLE audit (n int);
    CREATE TABLE users (id bigint PRIMARY KEY, code varchar(9) UNIQUE, name text, price numeric(10,4), at timestamptz,
                        mood mood, note text, age smallint, ok boolean, token uuid))");
  const Database target("mariadb", R"(
    CREATE TABLE Users (id INT, code VARCHAR(9) UNIQUE, name VARCHAR(50), price DECIMAL(10,2), at DATETIME, mood ENUM('up'),
                        age INT NOT NULL UNIQUE, ok BOOL, token CHAR(36), tenant INT NOT NULL, PRIMARY KEY (id, tenant))
    COLLATE utf8mb4_general_ci)");
  EXPECT_EQ(findings(source, target),
            "table_missing audit [destructive, data_loss]\n"
            "type_narrowed users.id [destructive, data_loss]\n"
            "key_ignores_case users.code [caution, may_fail]\n"
            "type_narrowed users.name [destructive, data_loss]\n"
            "type_narrowed users.price [destructive, data_loss]\n"
            "type_narrowed users.at [destructive, data_loss]\n"
            "type_narrowed users.mood [destructive, data_loss]\n"
            "column_missing users.note [destructive, data_loss]\n"
            "null_refused users.age [caution, may_fail]\n"
            "column_required users.tenant [caution, may_fail]\n"
            "primary_key_changed users [caution]\n"
            "unique_key_added users [caution, may_fail]\n");
  const Finished sql = schema_diff(source.url(), target.url(), {"--format", "sql"});
  EXPECT_EQ(sql.code, 2);
  EXPECT_EQ(sql.out, "");
}

TEST(AcrossEngines, EnumsAndDomainsAreJudgedByWhatTheyHold) {
  const Database source("postgres", R"(
    CREATE TYPE mood AS ENUM ('up', 'down'); CREATE DOMAIN age AS smallint;
    CREATE TABLE t (m mood, a age))");
  EXPECT_EQ(findings(source, Database("mariadb", "CREATE TABLE t (m ENUM('up', 'down'), a INT)")),
            "");
}

TEST(AcrossEngines, CitextLosesNothingAndMissingViewsAndForeignKeysAreListed) {
  const Database source(
      "mariadb", R"(CREATE TABLE p (id INT PRIMARY KEY, s TEXT); CREATE VIEW v AS SELECT id FROM p;
    CREATE TABLE c (a INT, b INT, FOREIGN KEY (a) REFERENCES p (id), FOREIGN KEY (b) REFERENCES p (id)))");
  const Database target("postgres",
                        R"(CREATE EXTENSION citext; CREATE TABLE p (id int PRIMARY KEY, s citext);
    CREATE TABLE c (a int REFERENCES p, b int))");
  const Finished report = schema_diff(source.url(), target.url());
  EXPECT_EQ(report.code, 0);
  EXPECT_THAT(report.out,
              testing::StartsWith(
                  "Note: the target has no foreign key on c (b) [FOREIGN_KEY_MISSING]\nNote: the "
                  "target has no view v [VIEW_MISSING]\n"));
}

TEST(AcrossEngines, ASoleSchemaStandsForTheDatabase) {
  const std::string table = "t (id int PRIMARY KEY)";
  const Database mariadb("mariadb", "CREATE TABLE " + table);
  const Database postgres("postgres", "CREATE SCHEMA shop; CREATE TABLE shop." + table);
  EXPECT_EQ(findings(mariadb, postgres), "");
  EXPECT_EQ(findings(postgres, mariadb), "");
}

TEST(AcrossEngines, ClickHouseMergesRowsByItsSortingKey) {
  const Database source(
      "postgres",
      "CREATE TABLE t (a int, b int, n numeric(9,2), s text NOT NULL, PRIMARY KEY (a, b))");
  const Database target("clickhouse",
                        "CREATE TABLE t (a Int32, b UInt32, n Nullable(Decimal(9, 2)), s "
                        "LowCardinality(String)) ENGINE = ReplacingMergeTree ORDER BY a;");
  EXPECT_EQ(
      findings(source, target),
      "type_narrowed t.b [destructive, data_loss]\nprimary_key_changed t [caution, may_fail]\n");
}

TEST(AcrossEngines, WiderTypesLoseNothing) {
  const Database source("mysql84",
                        "CREATE TABLE a (id INT UNSIGNED PRIMARY KEY, s VARCHAR(9) NOT NULL, d "
                        "DECIMAL(6,2), t DATETIME(3), b BLOB) COLLATE utf8mb4_bin");
  const Database postgres(
      "postgres",
      "CREATE TABLE b (id bigint PRIMARY KEY, s text, d numeric, t timestamp, b bytea, n serial)");
  const Database sqlite(
      "sqlite",
      "CREATE TABLE a (id INTEGER PRIMARY KEY, s VARCHAR(2), d DECIMAL(6,2), t DATETIME, b BLOB)");
  EXPECT_EQ(findings(source, postgres, {"--rename", "a=b"}), "");
  EXPECT_EQ(schema_diff(source.url(), sqlite.url()).code, 0);
  EXPECT_EQ(
      findings(source, sqlite, {"--down"}),
      "type_narrowed a.id [destructive, data_loss]\nnull_refused a.s [caution, may_fail]\n"
      "type_narrowed a.t [destructive, data_loss]\ntype_narrowed a.b [destructive, data_loss]\n");
}

}  // namespace
}  // namespace lockstep::test
