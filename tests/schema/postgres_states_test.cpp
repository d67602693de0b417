// Databases, snapshots and SQL files as states, and the scratch server behind the last.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "schema/postgres_support.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

std::string case_path(const std::string& file) {
  return project_path("tests/cases/schemas/" + file);
}
std::string case_text(const std::string& file) { return read_file(case_path(file), 1 << 20); }

// PostgreSQL prints each of these differently once it has read its own dump.
constexpr const char* kRewritten = R"(
  CREATE TABLE t (n integer, v varchar(9) CHECK (v IN ('a', 'b')), CHECK (n BETWEEN 1 AND 5 AND n <> 3));
  CREATE INDEX ON t (n) WHERE v NOT IN ('c', 'd');
  CREATE VIEW w AS SELECT t.n FROM t WHERE EXISTS (SELECT 'x', -1 FROM t u WHERE u.n = t.n) ORDER BY t.v;
  GRANT ALL ON t TO pg_monitor;)";

class States : public testing::TestWithParam<std::string> {
 protected:
  std::string snapshot(const std::string& state, const std::string& name) const {
    run_checked(lockstep_command({"schema", "snapshot", state, "-o", folder.file(name)}),
                with_scratch_like(GetParam()));
    return folder.file(name);
  }

  TemporaryFolder folder;
};

TEST_P(States, FilesAndSnapshotsGiveTheSamePlanAsDatabases) {
  const Database before(GetParam(), case_text("partitions/old.sql"));
  const Database after(GetParam(), case_text("partitions/new.sql"));
  const auto plan = [](const std::string& from, const std::string& to) {
    return schema_diff(from, to, {"--format=json"}, with_scratch_like(GetParam())).out;
  };
  const std::string live = plan(before.url(), after.url());
  ASSERT_THAT(live, HasSubstr("attach_partition"));
  EXPECT_EQ(plan(case_path("partitions/old.sql"), case_path("partitions/new.sql")), live);
  EXPECT_EQ(
      plan(snapshot(before.url(), "a.json"), snapshot(case_path("partitions/new.sql"), "b.json")),
      live);
}

TEST_P(States, DumpWithRowsOwnersAndGrantsEqualsItsDatabase) {
  const Database database(GetParam(), case_text("retype-under-dependents/old.sql") + kRewritten);
  const std::string& role = database.name();
  database.execute("CREATE ROLE " + role + "; ALTER TABLE t OWNER TO " + role +
                   "; GRANT SELECT ON w TO " + role + "; INSERT INTO t VALUES (1, 'a')");
  const std::string dump = put(folder, "dump.sql", pg_dump(database));
  EXPECT_EQ(schema_diff(database.url(), dump, {"--owners"}, with_scratch_like(GetParam())).out,
            "The schemas match.\n");
}

TEST_P(States, ReaderWithoutPrivilegesSeesARestoredCopyAsEqual) {
  const Database original(
      GetParam(),
      std::string("CREATE SCHEMA closed; CREATE TABLE closed.t (id serial);") + kRewritten);
  const Database restored(GetParam(), pg_dump(original));
  const std::string& role = original.name();
  original.execute("CREATE ROLE " + role + " LOGIN");
  const std::string definitions =
      "SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE conname = 't_v_check'";
  ASSERT_NE(original.execute(definitions), restored.execute(definitions));
  EXPECT_EQ(plan_of(original.url_as(role), restored.url_as(role)), "");
}

TEST_P(States, VerifyProvesThePlanAndItsReverse) {
  const Finished finished =
      schema_diff(case_path("privileges/old.sql"), case_path("routines/new.sql"), {"--verify"},
                  with_scratch_like(GetParam()));
  EXPECT_EQ(finished.code, 1);
  EXPECT_THAT(finished.out, HasSubstr("Verified on scratch"));
}

INSTANTIATE_TEST_SUITE_P(Postgres, States, testing::Values("postgres", "postgres18"),
                         [](const auto& each) { return each.param; });

TEST(PostgresVersions, OneSchemaIsEqualOn15And18) {
  const std::string sql = case_text("views-triggers-rules-policies/new.sql") + kRewritten;
  EXPECT_EQ(plan_of(Database("postgres", sql).url(), Database("postgres18", sql).url()), "");
}

class SqlFiles : public testing::Test {
 protected:
  std::string plan(const std::string& sql) const {
    return replace_all(plan_of(empty.url(), put(folder, "s.sql", sql), {"--scratch", empty.url()}),
                       folder.path() + '/', "");
  }

  const Database empty{"postgres"};
  TemporaryFolder folder;
};

TEST_F(SqlFiles, ErrorsNameFileLineAndCause) {
  EXPECT_THAT(plan("-- größe\nSELECT 'é';\nCREATE TABLE t (\n  a integer,\n  b nonsense\n);"),
              StartsWith("SQL_ERROR: s.sql:5: type \"nonsense\" does not exist"));
  EXPECT_THAT(plan("SELECT 1;\nSELECT 'open"),
              StartsWith("SQL_ERROR: s.sql:2: unterminated quoted string"));
  EXPECT_THAT(plan("BEGIN;\nCREATE TABLE t ();"),
              HasSubstr("s.sql:2: the file ends inside a transaction"));
  EXPECT_THAT(
      plan("CREATE EXTENSION IF NOT EXISTS \"no-such\";"),
      StartsWith("EXTENSION_MISSING: s.sql:1: the scratch server lacks the extension no-such"));
  EXPECT_THAT(plan("SELECT 1;\n-- \xE9\n"), StartsWith("INVALID_ENCODING: s.sql:2"));
}

TEST_F(SqlFiles, StatementsThatReachBeyondScratchAreRefusedBeforeAnyRuns) {
  const std::string other = empty.name();
  for (const std::string& statement : std::vector<std::string>{
           "\\connect " + other, "\\i more.sql", "DROP DATABASE " + other,
           "/* */ alter  database " + other + " SET work_mem = 64",
           "GRANT ALL ON DATABASE " + other + " TO PUBLIC", "ALTER SYSTEM RESET work_mem",
           "COPY (SELECT 1) TO PROGRAM 'true'", "DROP SUBSCRIPTION IF EXISTS s",
           "CREATE ROLE " + other, "GRANT pg_monitor TO " + other, "DROP OWNED BY " + other}) {
    EXPECT_THAT(plan("SELECT 1 / 0;\n" + statement + ";"),
                StartsWith("STATEMENT_REFUSED: s.sql:2: "))
        << statement;
  }
  EXPECT_EQ(plan("CREATE TABLE database (); GRANT SELECT ON database TO PUBLIC; SELECT 'DROP "
                 "DATABASE x;'"),
            "create_table database\nset_privileges database\n");
}

TEST(PostgresHazards, AChangeThatAltersValuesOrMayFailSaysSo) {
  const auto plan = [](const std::string& from, const std::string& to) {
    return plan_of(Database("postgres", from).url(), Database("postgres", to).url());
  };
  const auto column = [](const std::string& type) { return "CREATE TABLE t (v " + type + ");"; };
  const auto loses = HasSubstr("alter_column_type t.v [destructive, data_loss");
  EXPECT_THAT(plan(column("text"), column("numeric(5, 2)")), loses);
  EXPECT_THAT(plan(column("text"), column("date")), loses);
  EXPECT_THAT(plan(column("numeric"), column("money")), loses);
  EXPECT_THAT(plan("CREATE DOMAIN d AS numeric(9, 3);" + column("d"),
                   "CREATE DOMAIN d AS numeric(9, 1);" + column("d")),
              loses);
  EXPECT_THAT(plan("CREATE TYPE c AS (a int, b int);" + column("c"),
                   "CREATE TYPE c AS (b int, a int);" + column("c")),
              loses);

  const std::string parted =
      "CREATE TABLE t (v int) PARTITION BY LIST (v); CREATE TABLE rest PARTITION OF t DEFAULT;";
  EXPECT_THAT(plan(parted, parted + "CREATE TABLE one PARTITION OF t FOR VALUES IN (1)"),
              HasSubstr("attach_partition one [caution, long_lock, may_fail]"));
}

TEST_F(SqlFiles, FolderRunsInNumericOrderWithoutRollbacks) {
  put(folder, "all/V2__table.sql",
      "\xEF\xBB\xBFSET search_path = '';\r\nCREATE TABLE public.t (a integer)\r\n");
  put(folder, "all/V10__index.sql", "CREATE INDEX ON t (a);");
  put(folder, "all/V10__index.down.sql", "DROP TABLE t;");
  EXPECT_EQ(plan_of(empty.url(), folder.file("all"), {"--scratch", empty.url()}),
            "create_table t\ncreate_index t_a_idx\n");
}

TEST_F(SqlFiles, PrivateServerStandsInForRolesWhateverTheEnvironmentSays) {
  const std::string file =
      put(folder, "s.sql",
          "BEGIN; CREATE TABLE t (); GRANT SELECT ON t TO \"Ann\"; COMMIT; CREATE ROLE \"Ann\";");
  const std::string deep = folder.file(std::string(120, 'x'));
  std::filesystem::create_directory(deep);
  std::filesystem::permissions(folder.path(), std::filesystem::perms::others_exec,
                               std::filesystem::perm_options::add);
  const Finished finished =
      run_lockstep({"schema", "snapshot", file},
                   {.environment = {"TMPDIR=" + deep, "PGHOSTADDR=not-an-address", "PGPORT=none",
                                    "PGSSLMODE=require", "PGUSER=nobody"}});
  EXPECT_THAT(finished.out, HasSubstr(R"(SELECT TO \"Ann\")")) << finished.err;
  EXPECT_TRUE(std::filesystem::is_empty(deep));
}

TEST_F(SqlFiles, ScratchIsGoneAfterAnInterrupt) {
  const std::string file = put(folder, "s.sql", "SELECT pg_sleep(60)");
  const TemporaryFolder temporary;
  std::filesystem::permissions(temporary.path(), std::filesystem::perms::others_exec,
                               std::filesystem::perm_options::add);
  for (const std::string& scratch : {std::string(), empty.url()}) {
    Process process(
        lockstep_command({"schema", "snapshot", file, "--verbose", "--scratch", scratch}),
        {.environment = {"TMPDIR=" + temporary.path()}});
    wait_until([&] { return contains(process.err_so_far(), "pg_sleep"); });
    EXPECT_EQ(std::filesystem::is_empty(temporary.path()), !scratch.empty());
    process.signal(SIGINT);
    const Finished finished = process.wait();
    EXPECT_EQ(finished.code, 3);
    EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
    const std::string name = finished.err.substr(finished.err.find("lockstep_scratch_"), 33);
    EXPECT_EQ(empty.execute("SELECT count(*) FROM pg_database WHERE datname = '" + name + "'"),
              "0");
  }
}

TEST(Snapshots, DamagedAndNewerOnesAreRefused) {
  const Database database("postgres", "CREATE TABLE t (a integer)");
  const std::string json = run_checked(lockstep_command({"schema", "snapshot", database.url()}));
  const TemporaryFolder folder;
  const auto plan = [&](const std::string& text) {
    return plan_of(put(folder, "s.json", text), database.url());
  };
  EXPECT_EQ(plan(json), "");
  EXPECT_EQ(plan(nlohmann::json::parse(json).dump(2)), "");
  EXPECT_THAT(plan(replace_all(json, "\"format\": 1", "\"format\": 2")),
              StartsWith("SNAPSHOT_TOO_NEW"));
  for (const std::string& damaged :
       {json.substr(0, json.size() / 2), std::string(), std::string("[]"), std::string("{}"),
        replace_all(json, "\"table t\"", "\"table u\""), replace_all(json, "\"integer\"", "4"),
        replace_all(json, "\"column\"", "\"pillar\"")}) {
    EXPECT_THAT(plan(damaged), StartsWith("SNAPSHOT_DAMAGED")) << damaged;
  }
}

TEST(SchemaScope, FiltersLeaveTheRestAlone) {
  const Database before(
      "postgres",
      "CREATE TABLE a (n integer); CREATE VIEW v AS SELECT n FROM a; CREATE SCHEMA audit; "
      "CREATE TABLE audit.log (id serial); CREATE TABLE lockstep_migrations (id serial)");
  const Database after("postgres", "CREATE TABLE a (n bigint); CREATE TABLE b ()");
  const std::string retype =
      "drop_view v\nalter_column_type a.n [caution, table_rewrite, long_lock]\n";
  EXPECT_EQ(plan_of(before.url(), after.url(), {"--include", "a"}), retype + "create_view v\n");
  EXPECT_EQ(plan_of(before.url(), after.url(), {"--exclude", "audit.*", "--exclude", "[av]"}),
            "create_table b\n");
  EXPECT_THAT(plan_of(before.url(), after.url(), {"--include", "typo"}),
              StartsWith("INVALID_OPTION"));
  EXPECT_THAT(plan_of(before.url(), after.url(), {"--rename", "typo=b"}),
              StartsWith("INVALID_RENAME"));
}

TEST(SchemaScope, OwnersAreComparedOnRequestAndSurviveARebuild) {
  const std::string sql = "CREATE TABLE t (n integer); CREATE VIEW v AS SELECT n FROM t;";
  const Database owned("postgres",
                       sql + "ALTER VIEW v OWNER TO pg_monitor; ALTER TABLE t OWNER TO pg_monitor");
  const Database plain("postgres", sql);
  EXPECT_EQ(plan_of(owned.url(), plain.url()), "");
  EXPECT_EQ(plan_of(owned.url(), plain.url(), {"--owners"}), "set_owner t\nset_owner v\n");
  plain.execute(
      "DROP VIEW v; ALTER TABLE t ALTER n TYPE bigint, ADD id serial; CREATE VIEW v AS SELECT n "
      "FROM t");
  owned.execute(schema_diff(owned.url(), plain.url(), {"--format=sql"}).out);
  EXPECT_EQ(owned.execute("SELECT viewowner FROM pg_views WHERE viewname = 'v'"), "pg_monitor");
}

TEST(SchemaScope, UnmodelledObjectsAreListedAndTheirDifferencesExit1) {
  const std::string sql =
      "CREATE FOREIGN DATA WRAPPER w; "
      "CREATE SERVER s FOREIGN DATA WRAPPER w; CREATE USER MAPPING FOR PUBLIC SERVER s OPTIONS "
      "(password 'hunter2');";
  const Database one("postgres", sql);
  const Database two("postgres", sql);
  const Finished same = schema_diff(one.url(), two.url());
  EXPECT_EQ(same.code, 0);
  EXPECT_THAT(same.out, HasSubstr("server s: no difference seen"));
  EXPECT_THAT(run_checked(lockstep_command({"schema", "snapshot", one.url()})),
              testing::Not(HasSubstr("hunter2")));
  two.execute("ALTER SERVER s OPTIONS (ADD host 'other'); CREATE FOREIGN TABLE f () SERVER s");
  const Finished different = schema_diff(one.url(), two.url());
  EXPECT_EQ(different.code, 1);
  EXPECT_THAT(different.out, HasSubstr("foreign table f: only in the second state\n"));
  EXPECT_THAT(different.out, HasSubstr("  server s: differs\n"));
}

TEST(SchemaPlan, NarrowingFailsInsteadOfCuttingValuesShort) {
  const Database database(
      "postgres", "CREATE TABLE t (a text, b integer); INSERT INTO t VALUES ('abcdef', 123456)");
  for (const char* columns :
       {"a varchar(3), b integer", "a code, b integer", "a text, b char(3)", "a text, b code[]"}) {
    const Database narrow(
        "postgres", fmt::format("CREATE DOMAIN code AS varchar(3); CREATE TABLE t ({})", columns));
    const std::string sql = schema_diff(database.url(), narrow.url(), {"--format=sql"}).out;
    EXPECT_THAT(Process(database.client(), {.input = sql}).wait().err, HasSubstr("value too long"))
        << sql;
  }
}

}  // namespace
}  // namespace lockstep::test
