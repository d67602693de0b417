#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/text.h"
#include "schema/postgres_support.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class ClickHouseStates : public testing::Test {
 protected:
  Finished diff(const std::string& from, const std::string& to, std::vector<std::string> options) {
    put(files, "from.sql", from);
    put(files, "to.sql", to);
    options.emplace_back("--engine=clickhouse");
    return schema_diff("from.sql", "to.sql", options, {.folder = files.file("")});
  }
  std::string plan(const std::string& from, const std::string& to) {
    return plan_lines(diff(from, to, {"--format=json"}));
  }
  std::string sql(const std::string& from, const std::string& to, const std::string& option) {
    return diff(from, to, {"--format=sql", option}).out;
  }

  TemporaryFolder files;
};

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) {
    all += text;
  }
  return all;
}

TEST_F(ClickHouseStates, ErrorsGiveLineAndColumn) {
  for (const auto& [text, error] : std::vector<std::pair<std::string, std::string>>{
           {"CREATE TABLE t (\n  `é` UInt8 DEFAULT 1 +,\n b UInt8)",
            "SQL_SYNTAX: to.sql:2:24: expected an expression, but found ','"},
           {"SELECT 1;\nCREATE TABLE t (a String DEFAULT 'x)",
            "SQL_SYNTAX: to.sql:2:34: this quote is never closed"},
           {"CRATE TABLE t", "SQL_SYNTAX: to.sql:1:1: expected a statement, but found 'CRATE'"},
           {"CREATE TABLE t (a UInt8) ORDER BY a\nCREATE TABLE u (a UInt8)",
            "SQL_SYNTAX: to.sql:2:1: expected the end of the statement, but found 'CREATE'"},
           {"CREATE TABLE t (a UInt8, a UInt8)",
            "SQL_ERROR: to.sql:1:26: the column a is declared"},
           {"ALTER TABLE t DROP COLUMN a", "SQL_ERROR: to.sql:1:13: t does not exist"},
           {"CREATE TABLE t ORDER BY a AS SELECT 1 AS a", "COLUMNS_UNKNOWN: to.sql:1:14: "},
           {"DROP TABLE other.t", "STATEMENT_REFUSED: to.sql:1:12: "},
           {"CREATE VIEW a.v AS SELECT 1; CREATE VIEW b.v AS SELECT 1", "databases a and b"},
       }) {
    EXPECT_THAT(plan("", text), HasSubstr(error));
  }
}

TEST_F(ClickHouseStates, NestingHasALimit) {
  const auto nested = [](const std::string& open, const std::string& core, const std::string& close,
                         int depth) {
    return repeated(open, depth) + core + repeated(close, depth);
  };
  const std::string view = "CREATE VIEW v AS SELECT ";
  EXPECT_EQ(plan(view + "1", view + nested("(", "1", ")", 250)), "");
  for (const std::string& text : {
           view + nested("(", "1", ")", 100000),
           view + nested("f(", "1", ")", 100000),
           view + nested("NOT ", "1", "", 100000),
           view + nested("", "1", " + 1", 100000),
           view + nested("(", "1", " BETWEEN 1 AND 2)", 100),
           view + nested("* FROM (SELECT ", "1", ")", 100000),
           "CREATE TABLE t (a " + nested("Array(", "UInt8", ")", 100000) + ')',
       }) {
    EXPECT_THAT(plan("", text), testing::StartsWith("NESTING_TOO_DEEP: to.sql:1:"));
  }
}

TEST_F(ClickHouseStates, RealChangesAreNotHidden) {
  const std::vector<std::string> queries{"a - (b - c) FROM t",
                                         "a - b - c FROM t",
                                         "1 FROM t",
                                         "1. FROM t",
                                         "'1' FROM t",
                                         "A FROM t",
                                         "a FROM t",
                                         "a FROM t FINAL",
                                         "a FROM other.t",
                                         "DISTINCT a FROM t",
                                         "NULL FROM t",
                                         "`NULL` FROM t",
                                         "a FROM t ORDER BY a DESC",
                                         "a FROM t ORDER BY a",
                                         "a FROM t LIMIT 1, 2",
                                         "a FROM t LIMIT 2, 1",
                                         "a FROM t JOIN u USING a",
                                         "a FROM t LEFT JOIN u USING a",
                                         "a FROM t ANY JOIN u USING a",
                                         "a OR b AND c FROM t",
                                         "(a OR b) AND c FROM t",
                                         "'a  b'",
                                         "'a b'",
                                         "1 UNION ALL SELECT 1",
                                         "1 UNION DISTINCT SELECT 1",
                                         "count(DISTINCT a)",
                                         "count(a)"};
  std::string from;
  std::string to;
  size_t pairs = 0;
  for (const std::string& left : queries) {
    for (const std::string& right : queries) {
      if (left < right) {
        from += fmt::format("CREATE VIEW v{} AS SELECT {};\n", ++pairs, left);
        to += fmt::format("CREATE VIEW v{} AS SELECT {};\n", pairs, right);
      }
    }
  }
  EXPECT_EQ(split(trim(plan(from, to)), '\n').size(), pairs);
}

TEST_F(ClickHouseStates, TheDatabasesNameIsNoChange) {
  const std::string dump = R"(
    CREATE DATABASE IF NOT EXISTS DB ON CLUSTER main;
    CREATE TABLE DB.t ON CLUSTER main (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
    CREATE TABLE DB.everywhere AS DB.t ENGINE = Distributed(main, DB, t, id);
    CREATE DICTIONARY DB.d (id UInt64) PRIMARY KEY id SOURCE(CLICKHOUSE(DB 'NAME' TABLE 't'))
    LAYOUT(FLAT()) LIFETIME(0);
    CREATE VIEW DB.v AS SELECT DB.t.id, dictHas('DB.d', id) FROM DB.t WHERE id IN DB.t;
  )";
  const auto in = [&](const std::string& name) {
    return replace_all(replace_all(replace_all(dump, "DB '", "db '"), "DB", name), "NAME", name);
  };
  EXPECT_EQ(plan(in("one"), in("two")), "");
  EXPECT_THAT(
      sql("", in("two"), "--online"),
      AllOf(Not(HasSubstr("two")), HasSubstr("Distributed(main, currentDatabase(), t, id)")));
}

TEST_F(ClickHouseStates, ClusterGoesIntoEveryStatement) {
  const std::string from =
      "CREATE TABLE t (a UInt8) ORDER BY a; CREATE VIEW gone AS SELECT 1;"
      "CREATE TABLE r (a UInt8) ENGINE = ReplicatedMergeTree ORDER BY a";
  const std::string to =
      "CREATE TABLE t (a UInt8, b UInt8) ORDER BY a;"
      "CREATE TABLE r (a UInt8) ENGINE = ReplicatedMergeTree ORDER BY ()";
  const std::string script = sql(from, to, "--cluster=main");
  EXPECT_THAT(script, AllOf(HasSubstr("ALTER TABLE t ON CLUSTER main ADD COLUMN b UInt8;"),
                            HasSubstr("DROP VIEW gone ON CLUSTER main;"),
                            HasSubstr("CREATE TABLE r__rebuild ON CLUSTER main\n"),
                            HasSubstr("EXCHANGE TABLES r AND r__rebuild ON CLUSTER main;"),
                            HasSubstr("DROP TABLE r__rebuild ON CLUSTER main SYNC;")));
  EXPECT_EQ(plan(from + ";\n" + script, to), "");
  EXPECT_THAT(sql(from, to, "--cluster={cluster}"), HasSubstr(" ON CLUSTER '{cluster}' ADD"));

  // The guard treats an unknown cluster as it does one of several shards.
  const Database database("clickhouse");
  EXPECT_THAT([&] { database.execute(sql(from, to, "--cluster=unknown")); },
              testing::ThrowsMessage<std::exception>(HasSubstr("FUNCTION_THROW_IF")));
  EXPECT_EQ(database.execute("SHOW TABLES;"), "");
}

TEST_F(ClickHouseStates, SecretsStayOutOfPlans) {
  const std::string text = R"(
    CREATE TABLE m (a UInt8) ENGINE = MySQL('db:3306', 'shop', 'm', 'app', 'hunter2');
    CREATE TABLE s (a UInt8) ENGINE = S3('https://b.example/k', 'KEY', 'hunter2', 'CSV');
    CREATE TABLE u (a UInt8) ENGINE = URL('https://app:hunter2@b.example/k', CSV);
    CREATE TABLE o (a UInt8) ENGINE = ODBC('DSN=x;PWD=hunter2', 'shop', 'o');
    CREATE TABLE h (a UInt8) ENGINE = URL('https://b.example/k', CSV, headers('Authorization' = 'hunter2'));
    CREATE TABLE p (a UInt8) ENGINE = S3('https://b.example/k?X-Amz-Signature=hunter2', 'CSV');
    CREATE DICTIONARY c (a UInt64) PRIMARY KEY a SOURCE(ODBC(CONNECTION_STRING 'DSN=x;PWD=hunter2'));
    CREATE TABLE k (a UInt8) ENGINE = Kafka SETTINGS kafka_sasl_password = 'hunter2';
    CREATE DICTIONARY d (a UInt64) PRIMARY KEY a SOURCE(MYSQL(USER 'app' PASSWORD 'hunter2'));
  )";
  EXPECT_THAT(sql("", text, "--online"), AllOf(Not(HasSubstr("hunter2")), HasSubstr("throwIf(1")));
  EXPECT_EQ(plan(replace_all(text, "hunter2", "[HIDDEN]"), text), "");
}

TEST_F(ClickHouseStates, VerifyRunsOnScratchAndLeavesNothing) {
  const Database server("clickhouse", "CREATE TABLE real (a UInt8) ORDER BY a;");
  const std::string from =
      "CREATE TABLE t (a UInt8) ORDER BY a; CREATE TABLE q (a UInt8) ENGINE = Kafka(queue);"
      "CREATE TABLE r (a UInt8) ENGINE = ReplicatedMergeTree ORDER BY a;";
  const std::string to = replace_all(from, "a UInt8", "a UInt16, b UInt8");
  const std::vector<std::string> verify{"--verify", "--scratch", server.url(), "--cluster=main",
                                        "--verbose"};
  const Finished done = diff(from, to, verify);
  EXPECT_EQ(done.code, 1) << done.err;
  EXPECT_THAT(done.err,
              AllOf(HasSubstr("EXCHANGE TABLES t"), Not(HasSubstr("Replicated")),
                    Not(HasSubstr("Kafka")), HasSubstr("DROP DATABASE lockstep_scratch")));
  EXPECT_THAT(diff(from, from + "CREATE VIEW v AS SELECT nothing FROM t", verify).err,
              HasSubstr("VERIFY_FAILED"));
  const std::string feed =
      fmt::format("CREATE MATERIALIZED VIEW m TO {}.real AS SELECT a FROM t", server.name());
  EXPECT_THAT(diff(from, from + feed, verify).err, HasSubstr("reaches outside its database"));
  EXPECT_THAT(diff(from, to, {"--verify"}).err, HasSubstr("give --scratch URL"));
}

TEST_F(ClickHouseStates, ARefreshThatReplacesATablesRowsIsDestructive) {
  const std::string table = "CREATE TABLE t (a UInt8) ORDER BY a;";
  const auto view = [](const std::string& mode, const std::string& value) {
    return fmt::format("CREATE MATERIALIZED VIEW m REFRESH EVERY 1 DAY {} TO t AS SELECT {} AS a",
                       mode, value);
  };
  EXPECT_EQ(plan("", table + view("", "1")), "create_table t\ncreate_materialized_view m\n");
  EXPECT_EQ(plan(table, table + view("", "1")),
            "create_materialized_view m [destructive, data_loss]\n");
  EXPECT_THAT(plan(table + view("APPEND", "1"), table + view("", "1")), HasSubstr("data_loss"));
}

TEST_F(ClickHouseStates, AReaderSeesTheSchemaWithoutHistoryTables) {
  const std::string table = "CREATE TABLE t (a UInt8) ORDER BY a;\n";
  const Database database("clickhouse",
                          table + "CREATE TABLE lockstep_migrations (a UInt8) ORDER BY a;");
  EXPECT_EQ(plan_of(database.url_as("reader:reader"), put(files, "t.sql", table)), "");
}

std::string fixture(const std::string& name) {
  return read_file(project_path("tests/cases/clickhouse-models/" + name), 1 << 20);
}

class ClickHouseModels : public testing::TestWithParam<const char*> {
 protected:
  std::string models(const std::string& from = "Base", const std::string& to = "Base") {
    return put(files_, "models.py", replace_all(fixture("models.py"), from, to));
  }
  static std::vector<std::string> options(const std::string& more = "--online") {
    return {"--python", required_variable(GetParam()), more};
  }

 private:
  TemporaryFolder files_;
};

TEST_P(ClickHouseModels, MatchTheServersForms) {
  const Database deployed("clickhouse", fixture("deployed.sql"));
  const auto plan = [&](const std::string& from, const std::string& to) {
    return plan_of(deployed.url(), models(from, to), options());
  };
  EXPECT_EQ(plan("Base", "Base"), "");
  EXPECT_THAT(plan(R"(["day", "id"])", R"(["id", "day"])"), HasSubstr("rebuild_table events"));
  EXPECT_THAT(plan("hello", "bye"), HasSubstr("set_default events.name"));
  EXPECT_THAT(plan(R"("granularity": 4)", R"("granularity": 2)"),
              HasSubstr("create_index events.by_note"));
  EXPECT_THAT(plan("order_by", "orderby"), HasSubstr("did you mean 'order_by'?"));

  deployed.execute("ALTER TABLE events MODIFY COLUMN name REMOVE DEFAULT;");
  EXPECT_EQ(plan("Base", "Base"), "");
  EXPECT_THAT(plan_of(deployed.url(), models(), options("--python-defaults=enforce")),
              HasSubstr("set_default events.name"));
}

TEST_P(ClickHouseModels, BuildAnEmptyDatabase) {
  const Database database("clickhouse");
  database.execute(schema_diff(database.url(), models(), options("--format=sql")).out);
  EXPECT_EQ(plan_of(database.url(), models(), options()), "");
  EXPECT_EQ(database.execute("INSERT INTO events (id, day) VALUES (2, today());\n"
                             "SELECT name, (SELECT count() FROM days) FROM names;"),
            "hello\t1");
}

INSTANTIATE_TEST_SUITE_P(SqlAlchemy, ClickHouseModels,
                         testing::Values("LOCKSTEP_TEST_SQLALCHEMY1", "LOCKSTEP_TEST_SQLALCHEMY2"),
                         [](const auto& each) { return std::to_string(each.index + 1); });

}  // namespace
}  // namespace lockstep::test
