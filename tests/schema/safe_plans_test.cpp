// What the cases cannot show: plans that must fail or be withheld, and the judge itself.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "schema/postgres_support.h"
#include "schema/row_judge.h"

namespace lockstep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string script_between(const Database& from, const Database& to) {
  return schema_diff(from.url(), to.url(), {"--format=sql"}).out;
}

TEST(SafePlans, TheJudgeSeesAChangedValueAndAnEmptyTable) {
  const auto plan = [](const std::string& hazard) {
    return fmt::format(R"({{"operations": [{{"type": "alter", "kind": "column", "object": "t.b",)"
                       R"( "hazards": ["{}"]}}]}})",
                       hazard);
  };
  for (const std::string server : {"sqlite", "postgres", "mariadb", "mysql84", "clickhouse"}) {
    const Database database(server, fmt::format("CREATE TABLE t (a int, b int){};",
                                                server == "clickhouse" ? " ORDER BY a" : ""));
    EXPECT_EQ(RowJudge(database).faults_after(plan("may_fail")), "t held no row\n");
    database.execute("INSERT INTO t VALUES (1, 5), (2, 7);");
    const RowJudge judge(database);
    EXPECT_EQ(judge.faults_after(plan("may_fail")), "");
    database.execute("DELETE FROM t WHERE a > 0;\nINSERT INTO t VALUES (1, 7), (2, 5);");
    EXPECT_THAT(judge.faults_after(plan("may_fail")), HasSubstr(" became ")) << server;
    EXPECT_EQ(judge.faults_after(plan("data_loss")), "");
  }
}

TEST(SafePlans, ATableWhoseNewFormIsNotModelledIsLeftAlone) {
  const std::string server =
      "CREATE FOREIGN DATA WRAPPER w; CREATE SERVER s FOREIGN DATA WRAPPER w;";
  const Database local("postgres", server + "CREATE TABLE t (a int); CREATE TABLE u (a int)");
  const Database foreign("postgres", server + "CREATE FOREIGN TABLE t (a int) SERVER s");
  EXPECT_EQ(plan_of(local.url(), foreign.url()), "drop_table u [destructive, data_loss]\n");
  EXPECT_EQ(plan_of(foreign.url(), local.url()), "create_table u\n");
  EXPECT_THAT(schema_diff(local.url(), foreign.url()).out, HasSubstr("foreign table t: differs"));
}

TEST(SafePlans, AViewThatCannotBeReadIsNotDroppedAndFailsVerification) {
  const std::string table = "CREATE TABLE t (a Int8) ORDER BY a;\n";
  const Database from("clickhouse", table + "CREATE VIEW v AS SELECT a FROM t;");
  const TemporaryFolder folder;
  const std::string snapshot =
      run_lockstep({"schema", "snapshot",
                    Database("clickhouse", table + "CREATE TABLE u (a Int8) ORDER BY a;").url()})
          .out;
  const std::string to = put(
      folder, "to.json",
      replace_all(
          snapshot, R"("unmodelled": [)",
          R"("unmodelled": [{"kind": "view", "name": "v", "spec": {"definition": "new syntax"}})"));
  EXPECT_EQ(plan_of(from.url(), to), "create_table u\n");
  EXPECT_THAT(plan_of(from.url(), to, {"--verify", "--scratch", from.url()}),
              AllOf(HasSubstr("VERIFY_FAILED"), HasSubstr("no SQL is planned for view v")));
  EXPECT_EQ(plan_of(from.url(), to, {"--verify", "--scratch", from.url(), "--exclude=v"}),
            "create_table u\n");
}

TEST(SafePlans, VerifyCountsWhatIsNotModelled) {
  const std::string table = "CREATE TABLE t (a int)";
  const Database plain("mariadb", table);
  const auto verified = [&](const Database& from, const Database& to) {
    return plan_of(from.url(), to.url(), {"--verify", "--scratch", plain.url()});
  };
  const Database timed("mariadb", table + "; CREATE EVENT e ON SCHEDULE EVERY 1 DAY DO SELECT 1");
  EXPECT_THAT(verified(plain, timed), HasSubstr("no SQL is planned for event e"));
  EXPECT_THAT(verified(timed, plain), HasSubstr("no SQL is planned for event e"));
  const Database versioned("mariadb", table + "; CREATE TABLE u (a int) WITH SYSTEM VERSIONING");
  EXPECT_EQ(verified(plain, versioned), "create_table u\n");
}

TEST(SafePlans, MysqlInventsNoValueInALaxMode) {
  for (const char* server : {"mariadb", "mysql84"}) {
    const Database database(server,
                            "CREATE TABLE t (id int NOT NULL, n int, KEY k (id));"
                            "INSERT INTO t VALUES (0, NULL)");
    const auto change_to = [&](const std::string& columns) {
      const Database wanted(server, "CREATE TABLE t (" + columns + ", KEY k (id))");
      database.execute("SET sql_mode = '';" + script_between(database, wanted));
    };
    EXPECT_ANY_THROW(change_to("id int NOT NULL, n int NOT NULL"));
    change_to("id int NOT NULL AUTO_INCREMENT, n int");
    EXPECT_EQ(database.execute("SELECT * FROM t"), "0\tNULL");
  }
}

TEST(SafePlans, SqliteInventsNoRowId) {
  const Database database("sqlite",
                          "CREATE TABLE t (id INT, n INT); INSERT INTO t VALUES (NULL, 1)");
  const Database wanted("sqlite", "CREATE TABLE t (id INTEGER PRIMARY KEY, n INT)");
  EXPECT_THAT([&] { database.execute(script_between(database, wanted)); },
              ThrowsMessage<std::exception>(HasSubstr("datatype mismatch")));
  EXPECT_EQ(database.execute("SELECT * FROM t"), "|1");
}

struct Retyping {
  std::string server;
  std::string from;  // The columns of a table, whose first is `a`.
  std::string to;
  std::string value;
};

// The plan says data_loss, or fails, exactly when the row would read differently.
TEST(SafePlans, AValueChangesOnlyUnderDataLoss) {
  const auto with = [](const std::string& server, const std::string& from, const std::string& to,
                       const std::string& computed, const std::string& value) {
    return Retyping{server, from + ", c " + computed, to + ", c " + computed, value};
  };
  for (const auto& [server, from, to, value] : std::vector<Retyping>{
           {"postgres", "real", "numeric", "1234567"},
           {"postgres", "timestamptz", "timestamp", "'2024-10-27 00:30+00'"},
           {"postgres", "text", "char(5)", "'a  '"},
           with("postgres", "numeric(5, 1)", "numeric(8, 3)",
                "text GENERATED ALWAYS AS (a::text) STORED", "1.5"),
           with("postgres", "varchar(5)", "text", "text GENERATED ALWAYS AS (upper(a)) STORED",
                "'x'"),
           {"mariadb", "binary(2)", "binary(4)", "'ab'"},
           {"mysql84", "varchar(5)", "char(5)", "'a  '"},
           {"mariadb", "set('x', 'y')", "set('y', 'x')", "'x,y'"},
           {"mariadb", "set('x', 'y')", "set('x', 'y', 'z')", "'x,y'"},
           with("mysql84", "int", "decimal(14, 2)", "text AS (concat(a)) STORED", "1"),
           with("mariadb", "varchar(5)", "varchar(9)", "text AS (upper(a)) STORED", "'x'"),
           {"sqlite", "real", "numeric", "1.0"},
           with("sqlite", "integer", "text", "AS (a > 9)", "10"),
           with("sqlite", "text", "text COLLATE NOCASE", "AS (a = 'X')", "'x'"),
           with("clickhouse", "UInt8", "UInt16", "UInt32 ALIAS bitNot(a)", "10")}) {
    SCOPED_TRACE(fmt::format("{}: {} to {}", server, from, to));
    const std::string engine = server == "clickhouse" ? " ORDER BY tuple()" : "";
    const Database database(
        server, fmt::format("CREATE TABLE t (a {}){};\nINSERT INTO t (a) VALUES ({});", from,
                            engine, value));
    const Database wanted(server, fmt::format("CREATE TABLE t (a {}){};", to, engine));
    const auto row = [&] {
      return database.execute(contains(from, ", c ") ? "SELECT a, c FROM t" : "SELECT a FROM t");
    };
    const std::string before = row() == "1.234567e+06" ? value : row();
    const bool says_so = contains(plan_of(database.url(), wanted.url()), "data_loss");
    database.execute(script_between(database, wanted));
    EXPECT_EQ(says_so, row() != before);
  }
}

TEST(SafePlans, AShorterVarcharCutsNoTrailingSpace) {
  const Database database("postgres",
                          "CREATE TABLE t (a varchar(5)); INSERT INTO t VALUES ('a  ')");
  const Database wanted("postgres", "CREATE TABLE t (a varchar(2))");
  EXPECT_THAT([&] { database.execute(script_between(database, wanted)); },
              ThrowsMessage<std::exception>(HasSubstr("value too long")));
}

TEST(SafePlans, ATimeThatTheClockSkippedIsNotMoved) {
  const Database database("postgres",
                          "CREATE TABLE t (a timestamp, b timestamp[]); INSERT INTO t VALUES "
                          "('2024-03-31 02:30', '{2024-03-31 02:30}')");
  for (const std::string columns :
       {"a timestamptz, b timestamp[]", "a timestamp, b timestamptz[]"}) {
    const Database wanted("postgres", "CREATE TABLE t (" + columns + ")");
    const std::string script = script_between(database, wanted);
    EXPECT_THAT([&] { database.execute("SET TimeZone = 'Europe/Berlin';" + script); },
                ThrowsMessage<std::exception>(HasSubstr("time skipped")));
  }
  const Database wanted("postgres", "CREATE TABLE t (a timestamptz, b timestamptz[])");
  database.execute("SET TimeZone = 'Asia/Tokyo';" + script_between(database, wanted));
  EXPECT_EQ(database.execute("SELECT a AT TIME ZONE 'Asia/Tokyo' FROM t"), "2024-03-31 02:30:00");
}

TEST(SafePlans, APartitionThatLeavesItsTableIsNamed) {
  const std::string whole = "CREATE TABLE t (a int) PARTITION BY LIST (a);";
  const Database database("postgres", whole + "CREATE TABLE p PARTITION OF t DEFAULT");
  const Database wanted("postgres", whole + "CREATE TABLE p (a int)");
  EXPECT_THAT(script_between(database, wanted), HasSubstr("-- its rows stay in it"));
}

}  // namespace
}  // namespace lockstep::test
