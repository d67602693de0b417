#include "support/pooler.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "base/text.h"
#include "support/odbc.h"
#include "support/summary.h"

namespace lockstep::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using Arguments = std::vector<std::string>;

constexpr const char* kTable = "CREATE TABLE t (k serial PRIMARY KEY, v float8);";

// All that a client could leave on a server connection.
std::string session_state(const Pooler& pooler, const Database& database) {
  return pooler.execute(database, R"(
    SELECT pg_backend_pid();
    SELECT name, setting FROM pg_settings;
    SELECT name FROM pg_prepared_statements;
    SELECT name FROM pg_cursors;
    SELECT objid FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid())");
}

class BehindPooler : public testing::Test {
 protected:
  BehindPooler() {
    std::filesystem::create_directory(folder_.file("m"));
    write_file(folder_.file("m/0001_first.sql"),
               "-- lockstep migration, format 1\n-- upgrade\nCREATE TABLE made (k int);\n");
  }

  void connect_through(const Pooler& pooler) const {
    write_file(folder_.file("lockstep.yaml"),
               fmt::format("connections: {{a: '{}', b: '{}'}}\n"
                           "mappings: {{t: {{source: {{connection: a}}, target: {{connection: b}}, "
                           "watermark: k}}}}\nmigrations: {{b: {{folder: m}}}}\n",
                           pooler.url(source_), pooler.url(target_)));
  }

  Finished run(const Arguments& arguments) const {
    return run_lockstep(arguments, {.folder = folder_.path()});
  }

  Database source_{"postgres", std::string(kTable) + "INSERT INTO t (v) VALUES (0.1), (2), (3)"};
  Database target_{"postgres", std::string(kTable) + "INSERT INTO t (v) VALUES (0.1), (9), (3)"};
  TemporaryFolder folder_;
};

TEST_F(BehindPooler, NoCommandLeavesAnythingOnTheConnection) {
  const Pooler pooler;
  connect_through(pooler);
  const std::string a = pooler.url(source_);
  const std::string b = pooler.url(target_);
  const std::string before = session_state(pooler, source_) + session_state(pooler, target_);
  const std::vector<std::pair<int, Arguments>> commands{
      {1, {"diff", a, b}},
      {1, {"diff", a, b, "--strategy=pushdown", "--statement-timeout=1m"}},
      {1, {"diff", a, b, "--page-size=2", "--recheck=1", "--recheck-delay=1ms"}},
      {1, {"diff", a, b, "--scan-parts=2"}},
      {1, {"diff", a, b, "-t", "t", "--where", "set_config('work_mem', '7MB', false) <> ''"}},
      {1, {"diff", a, b, "-t", "t", "--source-query", "SELECT * FROM t", "-k", "k"}},
      {0, {"init", a, b, "--yes", "-c", "proposed.yaml"}},
      {1, {"run"}},
      {1, {"run"}},
      {1, {"recheck", "latest"}},
      {0, {"reveal", "latest", R"({"k": 2})"}},
      {0, {"repair", "latest"}},
      {0, {"repair", "latest", "--apply"}},
      {0, {"schema", "diff", a, b}},
      {0, {"schema", "snapshot", a}},
      {1, {"migrate", "status"}},
      {0, {"engines", "verify", a}},
  };
  for (const auto& [code, arguments] : commands) {
    const Finished done = run(arguments);
    ASSERT_EQ(done.code, code) << join(arguments, " ") << '\n' << done.out << done.err;
    ASSERT_EQ(session_state(pooler, source_) + session_state(pooler, target_), before)
        << join(arguments, " ");
  }
  EXPECT_EQ(pooler.execute(source_, "UPDATE t SET v = 7 WHERE k = 1 RETURNING v"), "7");
}

TEST_F(BehindPooler, APrintedRepairLeavesNothingOnTheConnection) {
  const Pooler pooler;
  connect_through(pooler);
  const std::string before = session_state(pooler, target_);
  run({"run"});
  pooler.execute(target_, run({"repair", "1"}).out);
  EXPECT_EQ(session_state(pooler, target_), before);
  EXPECT_EQ(run({"recheck", "1"}).code, 0);
}

TEST_F(BehindPooler, ReadingOverOdbcLeavesNothing) {
  const Pooler pooler;
  const std::string before = session_state(pooler, source_);
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(
        summary_of({"diff", odbc_url(pooler.url(source_)), odbc_url(pooler.url(target_))}),
        "mismatch\nchanged {\"k\": 2} v\nnotice ACCESS_NOT_CHECKED\nnotice ACCESS_NOT_CHECKED");
  }
  EXPECT_EQ(session_state(pooler, source_), before);
}

TEST_F(BehindPooler, WhatOtherClientsLeftBehindCannotMakeValuesEqual) {
  const Pooler pooler;
  source_.execute("CREATE TABLE p AS SELECT 1 AS k, point '(0.30000000000000004,0)' AS p");
  target_.execute("CREATE TABLE p AS SELECT 1 AS k, point '(0.3,0)' AS p");
  pooler.execute(source_, "SET extra_float_digits = -5");
  EXPECT_THAT(summary_of({"diff", pooler.url(source_), pooler.url(target_), "-t", "p", "-k", "k"}),
              StartsWith("mismatch\nchanged {\"k\": 1} p"));
}

TEST_F(BehindPooler, ManyTablesShareOneConnectionWithTheApplication) {
  const Pooler pooler;
  for (const Database* database : {&source_, &target_}) {
    database->execute(
        "SELECT format('CREATE TABLE t%s AS SELECT 1 AS k', n) FROM generate_series(1, 40) n "
        "\\gexec");
  }
  std::string writes;
  for (int i = 0; i < 300; ++i) {
    writes += "UPDATE t SET v = v + 1 WHERE k = 1; SELECT pg_sleep(0.001);\n";
  }
  Process application(pooler.client(source_), {.input = writes});
  for (int round = 0; round < 3; ++round) {
    EXPECT_EQ(run({"diff", pooler.url(source_), pooler.url(target_), "--exclude-table=t",
                   "--jobs=4", "--retries=0"})
                  .code,
              0);
  }
  EXPECT_EQ(application.wait().code, 0);
  EXPECT_EQ(source_.execute("SELECT round(v) FROM t WHERE k = 1"), "300");
}

TEST_F(BehindPooler, BothSidesCanShareOnePool) {
  const Pooler pooler("default_pool_size = 2");
  source_.execute(
      "CREATE SCHEMA one; CREATE SCHEMA two; SELECT format('CREATE TABLE %s.t%s AS SELECT 1 AS k', "
      "s, n) FROM generate_series(1, 20) n, unnest('{one,two}'::text[]) s \\gexec");
  EXPECT_EQ(run({"diff", pooler.url(source_), pooler.url(source_), "--source-schema=one",
                 "--target-schema=two", "--jobs=4", "--retries=0"})
                .code,
            0);
}

TEST_F(BehindPooler, TheStoreAndMigrateRefuseASharedSessionBeforeTheySetAnything) {
  for (const char* settings :
       {"", "default_pool_size = 5", "default_pool_size = 5\nserver_round_robin = 1"}) {
    const Pooler pooler(settings);
    connect_through(pooler);
    const std::string state =
        "SELECT name, setting FROM pg_settings WHERE name <> 'application_name'";
    const std::string before = pooler.execute(target_, state);
    for (const Arguments& arguments :
         {Arguments{"run", "--store", pooler.url(target_)}, Arguments{"migrate", "up"}}) {
      const Finished done = run(arguments);
      EXPECT_EQ(done.code, 2) << settings;
      EXPECT_THAT(done.out + done.err, AllOf(HasSubstr("SESSION_PIN_FAILED"), HasSubstr("pooler")));
      EXPECT_EQ(pooler.execute(target_, state), before);
    }
    EXPECT_EQ(target_.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"), "t");
  }
}

TEST_F(BehindPooler, TheStoreAndMigrateWorkInSessionMode) {
  const Pooler pooler("pool_mode = session\ndefault_pool_size = 5");
  connect_through(pooler);
  EXPECT_EQ(run({"run", "--store", pooler.url(target_)}).code, 1);
  EXPECT_EQ(run({"migrate", "up"}).code, 0);
  EXPECT_EQ(target_.execute("SELECT count(*) FROM made"), "0");
}

TEST_F(BehindPooler, APoolWithoutTransactionsIsRefused) {
  const Pooler pooler("pool_mode = statement");
  EXPECT_EQ(summary_of({"diff", pooler.url(source_), target_.url()}), "refused SESSION_PIN_FAILED");
}

TEST_F(BehindPooler, AnUnknownUserIsNotTriedAgain) {
  const Pooler pooler;
  const std::string url = replace_all(pooler.url(source_), "postgres@", "stranger@");
  EXPECT_EQ(summary_of({"diff", url, target_.url()}), "refused AUTHENTICATION_FAILED");
}

TEST_F(BehindPooler, AConnectionThatAnIdleTimeoutEndedIsMadeAgain) {
  target_.execute(fmt::format("ALTER DATABASE {} SET idle_session_timeout = '1s'", target_.name()));
  EXPECT_EQ(summary_of({"diff", source_.url(), target_.url(), "--recheck=1", "--recheck-delay=2s",
                        "--retries=0"}),
            "mismatch\nchanged {\"k\": 2} v");
}

}  // namespace
}  // namespace lockstep::test
