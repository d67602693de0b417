#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "base/text.h"
#include "support/database.h"
#include "support/relay.h"
#include "support/summary.h"

namespace lockstep::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

constexpr const char* kTable =
    "CREATE TABLE orders (id int PRIMARY KEY, amount int); INSERT INTO orders VALUES (1, 1);";

void expect_refusal(const std::vector<std::string>& arguments, const std::string& part) {
  const Finished run = run_lockstep(arguments);
  EXPECT_EQ(run.code, 2) << run.err;
  EXPECT_THAT(run.err, HasSubstr(part));
}

TEST(DiffInput, UnknownNamesGetTheNearest) {
  const Database source("sqlite", kTable);
  const Database target("sqlite", kTable);
  const auto with = [&](const std::string& option) -> std::vector<std::string> {
    return {"diff", source.url(), target.url(), option};
  };
  expect_refusal(with("--table=order"), "did you mean 'orders'?");
  expect_refusal(with("--exclude=amuont"), "did you mean 'amount'?");
  expect_refusal(with("--key=idd"), "did you mean 'id'?");
  expect_refusal(with("--trim-string"), "did you mean '--trim-strings'?");
  expect_refusal(with("--memory=256"), "as in 256M");
  expect_refusal(with("--where=\"amuont\" = 1"), "no such column");
  expect_refusal(with("--output=" + target.name()), "would overwrite");
}

TEST(DiffInput, AColumnThatNoneOfSeveralTablesHasIsNamed) {
  const std::string tables = kTable + std::string("CREATE TABLE notes (id int PRIMARY KEY)");
  const Database source("sqlite", tables);
  const Database target("sqlite", tables);
  const auto report = [&](const std::string& option) {
    return run_checked(
        lockstep_command({"diff", source.url(), target.url(), "--format=json", option}));
  };
  EXPECT_THAT(report("--exclude=amuont"),
              AllOf(HasSubstr("OPTION_UNUSED"), HasSubstr("did you mean 'amount'?")));
  EXPECT_THAT(report("--map=amount=amuont"), HasSubstr("'amount' with 'amuont' in its target"));
  EXPECT_THAT(report("--exclude=amount"), Not(HasSubstr("OPTION_UNUSED")));
}

TEST(DiffInput, ADatabaseAlsoPairsWithTheSchemaOfItsName) {
  const Database mariadb("mariadb", kTable);
  const Database postgres("postgres", fmt::format("CREATE SCHEMA {0}; SET search_path = {0}; {1}",
                                                  mariadb.name(), kTable));
  EXPECT_EQ(summary_of({"diff", mariadb.url(), postgres.url()}), "match");
  EXPECT_EQ(summary_of({"diff", postgres.url(), mariadb.url()}), "match");
  EXPECT_EQ(summary_of({"diff", mariadb.url(), postgres.url(), "-t", "orders"}), "match");

  postgres.execute("CREATE TABLE public.orders (id int PRIMARY KEY, amount int)");
  EXPECT_THAT(summary_of({"diff", mariadb.url(), postgres.url()}), StartsWith("mismatch"));
}

TEST(DiffInput, AMissingFileIsNotCreatedAndAnotherKindIsNamed) {
  const Database target("sqlite", kTable);
  const TemporaryFolder folder;
  EXPECT_EQ(summary_of({"diff", folder.file("no.db"), target.url()}), "refused FILE_NOT_FOUND");
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  write_file(folder.file("notes.db"), std::string(2000, 'x'));
  EXPECT_EQ(summary_of({"diff", folder.file("notes.db"), target.url()}), "refused NOT_A_DATABASE");
}

TEST(DiffInput, AWrongPasswordIsRefusedAndNeverShown) {
  const Database postgres("postgres");
  const Database mariadb("mariadb");
  for (const Database* database : {&postgres, &mariadb}) {
    const std::string url = database->url_as("password_user:hunter2");
    const Finished run = run_lockstep({"diff", url, url, "--verbose", "--format=json"});
    EXPECT_EQ(run.code, 2);
    EXPECT_THAT(run.out + run.err,
                AllOf(HasSubstr("AUTHENTICATION_FAILED"), Not(HasSubstr("hunter2"))));
  }
}

TEST(DiffInput, OneBadTableDoesNotStopTheOthers) {
  const Database source("sqlite", kTable);
  const Database target("sqlite", kTable + std::string("UPDATE orders SET amount = 2"));
  EXPECT_EQ(summary_of({"diff", source.url(), target.url(), "-t", "absent", "-t", "orders"}),
            "refused UNKNOWN_TABLE\nchanged {\"id\": 1} amount");
}

TEST(DiffInput, AQueryCannotWrite) {
  const Database target("sqlite", kTable);
  const Database postgres("postgres",
                          kTable + std::string("CREATE FUNCTION spoil() RETURNS int LANGUAGE sql "
                                               "AS 'DELETE FROM orders RETURNING 1'"));
  const Database mariadb(
      "mariadb", kTable + std::string("\nDELIMITER //\nCREATE FUNCTION spoil() RETURNS int BEGIN "
                                      "DELETE FROM log; RETURN 1; END//"
                                      "CREATE TABLE log (n int) ENGINE = MyISAM SELECT 1 AS n//"));
  for (const Database* source : {&postgres, &mariadb, &target}) {
    for (const char* query : {"SELECT spoil() AS id", "DELETE FROM orders RETURNING id",
                              "SELECT 1 AS id; DELETE FROM orders"}) {
      EXPECT_THAT(
          summary_of({"diff", source->url(), target.url(), "-torders", "--source-query", query}),
          StartsWith("refused"));
    }
    EXPECT_EQ(source->execute("SELECT count(*) FROM orders"), "1");
  }
  EXPECT_EQ(mariadb.execute("SELECT count(*) FROM log"), "1");
}

// A scan that sends its first rows and then waits for a minute.
struct SlowServer {
  std::string name;
  std::string query;
  std::string find_sessions;  // In the database {}.
  std::string end_session;
};

class SlowScan : public testing::TestWithParam<SlowServer> {
 protected:
  std::vector<std::string> command(const std::string& option) const {
    return lockstep_command({"diff", source_.url(), target_.url(), "--table=orders", "--retries=0",
                             "--format=jsonl", "--source-query", GetParam().query, option});
  }

  std::string session() const {
    return source_.execute(fmt::format(fmt::runtime(GetParam().find_sessions), source_.name()));
  }

  void wait_for_scan() const {
    wait_until([&] { return !session().empty(); });
  }

  void expect_query_to_end() const {
    wait_until([&] { return session().empty(); });
  }

  Database source_{GetParam().name};
  Database target_{"sqlite", kTable};
};

TEST_P(SlowScan, ALostConnectionFails) {
  Process run(command("--quiet"));
  wait_for_scan();
  source_.execute(fmt::format(fmt::runtime(GetParam().end_session), session()));
  EXPECT_EQ(summarize(run.wait()), "failed CONNECTION_LOST");
}

TEST_P(SlowScan, AStallFailsAndEndsTheQuery) {
  EXPECT_EQ(summarize(Process(command("--stall-timeout=1s")).wait()), "failed SERVER_STALLED");
  expect_query_to_end();
}

TEST_P(SlowScan, AStatementTimeoutFails) {
  EXPECT_EQ(summarize(Process(command("--statement-timeout=1s")).wait()),
            "failed STATEMENT_CANCELLED");
}

TEST_P(SlowScan, CtrlCEndsTheQueryAndLeavesNoFile) {
  const TemporaryFolder spill;
  Process run(command("--memory=64K"), {.environment = {"TMPDIR=" + spill.path()}});
  wait_for_scan();
  run.signal(SIGINT);
  EXPECT_EQ(summarize(run.wait()), "failed CANCELLED");
  expect_query_to_end();
  EXPECT_TRUE(std::filesystem::is_empty(spill.path()));
}

INSTANTIATE_TEST_SUITE_P(
    Diff, SlowScan,
    testing::Values(
        SlowServer{"postgres",
                   "SELECT n AS id, length(pg_sleep(n / 20000 * 600)::text) AS amount FROM "
                   "generate_series(1, 20000) n",
                   "SELECT pid FROM pg_stat_activity WHERE datname = '{}' AND wait_event = "
                   "'PgSleep' AND application_name = 'lockstep'",
                   "SELECT pg_terminate_backend({})"},
        SlowServer{"mariadb",
                   "SELECT seq AS id, sleep(seq DIV 20000 * 600) AS amount FROM seq_1_to_20000",
                   "SELECT id FROM information_schema.processlist WHERE db = '{}' AND state = "
                   "'User sleep'",
                   "KILL {}"}),
    [](const auto& each) { return each.param.name; });

TEST(DiffFaults, ARetryStartsTheTableAgain) {
  const Database source("postgres",
                        kTable + std::string("CREATE TABLE gate AS SELECT 600 AS wait"));
  const Database target("sqlite", kTable);
  Process run(lockstep_command({"diff", source.url(), target.url(), "-torders", "--format=jsonl",
                                "--source-where=(SELECT pg_sleep(wait)::text FROM gate) = ''"}));
  const std::string sleeper =
      " FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()";
  wait_until([&] { return !source.execute("SELECT 1" + sleeper).empty(); });
  source.execute("UPDATE gate SET wait = 0; SELECT pg_terminate_backend(pid)" + sleeper);
  const Finished finished = run.wait();
  EXPECT_EQ(summarize(finished), "match\nnotice RETRIED");
  EXPECT_THAT(finished.out, HasSubstr("retried 1 time, after CONNECTION_LOST"));
}

TEST(DiffFaults, ARetryBeforeAnyTableOrWithoutSuccessIsReportedToo) {
  const Database source("postgres", kTable);
  const Database target("sqlite", kTable);
  const auto with_faults = [&](int faults) {
    const Relay relay(source.url(), [&](const std::string& /*request*/) {
      return Relay::Fault{.answer = faults-- > 0 ? "?" : ""};
    });
    return run_lockstep(
        {"diff", relay.url(), target.url(), "--retries=1", "--fail-on=RETRIED", "--format=jsonl"});
  };
  EXPECT_EQ(summarize(with_faults(1)), "mismatch\nnotice RETRIED");
  EXPECT_THAT(with_faults(100).out, HasSubstr("retried 1 time: source: "));
}

TEST(DiffFaults, AFullDiskFails) {
  const std::string many =
      kTable + std::string("INSERT INTO orders SELECT value, 1 FROM generate_series(2, 50000)");
  const Database source("sqlite", many);
  const Database target("sqlite", many);
  std::vector<std::string> command =
      lockstep_command({"diff", source.url(), target.url(), "--memory=64K", "--format=jsonl"});
  command.insert(command.begin(), {"prlimit", "--fsize=20000"});
  EXPECT_EQ(summarize(Process(command).wait()), "failed SPILL_FAILED");

  const Finished report = run_lockstep({"diff", source.url(), target.url(), "-o", "/dev/full"});
  EXPECT_EQ(report.code, 3);
  EXPECT_THAT(report.err, HasSubstr("No space left"));
}

}  // namespace
}  // namespace lockstep::test
