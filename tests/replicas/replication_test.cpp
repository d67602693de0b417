// Real replicas, and what disturbs a whole server. These run alone.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "base/text.h"
#include "support/following.h"

namespace lockstep::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kOneRow =
    "CREATE TABLE t (k int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 0);";
const std::string kRowChanged = R"(t changed {"k":1})";

// Runs a statement now, and another on destruction.
class Meanwhile {
 public:
  Meanwhile(const Database& database, const std::string& sql, std::string undo)
      : database_(database), undo_(std::move(undo)) {
    database.execute(sql);
  }
  Meanwhile(const Meanwhile&) = delete;
  Meanwhile& operator=(const Meanwhile&) = delete;
  ~Meanwhile() { Process(database_.client(), {.input = undo_}).wait(); }

 private:
  const Database& database_;
  std::string undo_;
};

Meanwhile with_setting(const Database& database, const std::string& name,
                       const std::string& value) {
  const std::string reload = "; SELECT pg_reload_conf(), pg_sleep(0.2)";
  return {database, fmt::format("ALTER SYSTEM SET {} = '{}'", name, value) + reload,
          "ALTER SYSTEM RESET " + name + reload};
}

std::string diff_within(const char* lag, const Database& source, const Database& target) {
  return run_lockstep({"diff", source.url(), target.url(), "--max-lag", lag}).out;
}

// An hour's lag would outlast the test, unless the replica's position ends the wait.
void expect_position_to_be_used(const Database& source, const Database& target,
                                const std::string& stop, const std::string& start) {
  EXPECT_THAT(run_lockstep({"init", source.url(), target.url(), "--yes"}, Workplace().launch()).out,
              HasSubstr("the target is a replica"));
  {
    const Meanwhile stopped(target, stop, start);
    wait_until([&] { return contains(diff_within("1s", source, target), "REPLICATION_STOPPED"); });
    source.execute("UPDATE t SET v = v + 1");
    EXPECT_THAT(diff_within("200ms", source, target), HasSubstr("1 row  replication has stopped"));
  }
  EXPECT_THAT(diff_within("1h", source, target), HasSubstr("The table matches"));
  if (target.server() != "postgres_standby") {
    target.execute("UPDATE t SET v = -1");
    EXPECT_THAT(diff_within("1h", source, target),
                AllOf(HasSubstr("1 changed"), Not(HasSubstr("note:"))));
  }
}

TEST(Replication, AStandbyTellsItsPosition) {
  const Database source("postgres_primary", kOneRow);
  const Database target(source, "postgres_standby");
  expect_position_to_be_used(source, target, "SELECT pg_wal_replay_pause()",
                             "SELECT pg_wal_replay_resume()");
}

TEST(Replication, ASubscriberTellsItsPosition) {
  const Database source("postgres_primary", kOneRow + "CREATE PUBLICATION p FOR ALL TABLES");
  const Database target("postgres", kOneRow + "DELETE FROM t");
  const Meanwhile subscribed(
      target, fmt::format("CREATE SUBSCRIPTION s CONNECTION '{}' PUBLICATION p", source.url()),
      "DROP SUBSCRIPTION s");
  wait_until([&] { return target.execute("SELECT srsubstate FROM pg_subscription_rel") == "r"; });
  expect_position_to_be_used(source, target, "ALTER SUBSCRIPTION s DISABLE; SELECT pg_sleep(0.5)",
                             "ALTER SUBSCRIPTION s ENABLE");
}

TEST(Replication, MysqlAndMariadbReplicasTellTheirPositions) {
  for (const std::string engine : {"mariadb", "mysql"}) {
    const Database source(engine + "_primary", kOneRow);
    const Database target(source, engine + "_replica");
    expect_position_to_be_used(source, target, "STOP REPLICA SQL_THREAD", "START REPLICA");
  }
}

TEST(Replication, AReplicaThatIsBehindIsTheCause) {
  const Database source("mariadb_primary", kOneRow);
  const Database target(source, "mariadb_replica");
  const char* const delay =
      "STOP SLAVE; CHANGE MASTER TO MASTER_DELAY = {}; START SLAVE; DO sleep(0.3)";
  const Meanwhile delayed(target, fmt::format(fmt::runtime(delay), 3600),
                          fmt::format(fmt::runtime(delay), 0));
  source.execute("UPDATE t SET v = 1");
  EXPECT_THAT(diff_within("1s", source, target),
              AllOf(testing::ContainsRegex("1 row  the replica is .* behind"),
                    HasSubstr("REPLICA_BEHIND")));
}

TEST(Replication, AStandbyNeedsNoLogAndClosesWhatItCatchesUpOn) {
  const Database source("postgres_primary", kOneRow);
  const Database target(source, "postgres_standby");
  const Workplace work(source, target, "  t: {SIDES}");
  const Following following(work);
  {
    const Meanwhile paused(target, "SELECT pg_wal_replay_pause()", "SELECT pg_wal_replay_resume()");
    source.execute("UPDATE t SET v = 1");
    following.expect_open({kRowChanged});
    EXPECT_THAT(following.notices("t"), HasSubstr("REPLICATION_STOPPED"));
  }
  following.expect_open({});
  {
    const Meanwhile paused(target, "SELECT pg_wal_replay_pause()", "SELECT pg_wal_replay_resume()");
    wait_until([&] { return following.notices("t") == "REPLICATION_STOPPED"; });
  }
  wait_until([&] { return following.notices("t").empty(); });
  EXPECT_EQ(following.result("t")["partial"], false);
}

TEST(Replication, FollowNeverCountsAsASynchronousStandby) {
  const Database source("postgres_primary", kOneRow);
  const Database target("sqlite", kOneRow);
  const Workplace work(source, target, "  t: {SIDES}");
  const Meanwhile any = with_setting(source, "synchronous_standby_names", "*");
  EXPECT_EQ(work.summary({"follow"}), "refused LOG_UNAVAILABLE");
}

// The commit is in the log while its session waits, and can be seen only once that is cancelled.
TEST(Replication, FollowWaitsUntilACommitCanBeSeen) {
  const Database source("postgres_primary", kOneRow);
  const Database target("sqlite", kOneRow);
  const Workplace work(source, target, "  t: {SIDES}");
  const Following following(work);
  const Meanwhile absent = with_setting(source, "synchronous_standby_names", "absent");
  Process writer(source.client(), {.input = "UPDATE t SET v = 1"});
  wait_until([&] {
    return !source
                .execute(
                    "SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = "
                    "'SyncRep' AND query_start < now() - interval '2.5 s'")
                .empty();
  });
  following.expect_open({kRowChanged});
  EXPECT_FALSE(following.has_started_over("t"));
}

TEST(Replication, FollowDropsItsSlotRatherThanFillTheDisk) {
  const Database source("postgres_primary", kOneRow);
  const Database target("sqlite", kOneRow);
  const Workplace work(source, target, "  t: {SIDES}");
  const Meanwhile small = with_setting(source, "max_wal_size", "32MB");
  const Following following(work);
  const std::string slots = "SELECT slot_name FROM pg_replication_slots WHERE temporary";
  wait_until([&] { return !source.execute(slots).empty() && !following.events().empty(); });
  const std::string slot = source.execute(slots);
  const Process open_transaction(source.client(),
                                 {.input = "BEGIN; UPDATE t SET v = 1; SELECT pg_sleep(50)"});
  wait_until([&] {
    source.execute("CREATE TEMPORARY TABLE more (); SELECT pg_switch_wal()");
    return !contains(source.execute(slots), slot);
  });
  source.execute(
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'");
  wait_until([&] { return following.has_started_over("t"); });
  source.execute("UPDATE t SET v = 2");
  following.expect_open({kRowChanged});
}

TEST(Replication, FollowLeavesNothingEvenIfItIsKilled) {
  const Database source("postgres_primary", kOneRow);
  const Database target("mariadb_primary", kOneRow);
  const Workplace work(source, target, "  t: {SIDES}");
  const std::string left =
      "SELECT count(*) FROM (SELECT slot_name FROM pg_replication_slots WHERE plugin IS NOT NULL "
      "UNION ALL SELECT pubname FROM pg_publication) AS all_made";
  const std::string readers =
      "SELECT count(*) FROM information_schema.processlist WHERE command = 'Binlog Dump' AND db = "
      "database()";
  Following following(work);
  EXPECT_EQ(source.execute(left) + target.execute(readers), "11");
  following.process().signal(SIGKILL);
  wait_until([&] {
    target.execute("UPDATE t SET v = v + 1");
    return source.execute(left) + target.execute(readers) == "00";
  });
  EXPECT_THAT(work.run({"runs", "list"}).out, HasSubstr("interrupted"));
}

TEST(Replication, WritesThatTheBinaryLogDoesNotSpellOutAreFoundInFull) {
  const Database source("mariadb_primary", kOneRow);
  const Database target("sqlite", kOneRow);
  const Workplace work(source, target, "  t: {SIDES}");
  const Following following(work);
  source.execute("SET binlog_format = 'STATEMENT'; UPDATE t SET v = 1");
  following.expect_open({kRowChanged});
  source.execute(
      "XA START 'x'; INSERT INTO t VALUES (2, 0); XA END 'x'; XA PREPARE 'x'; DO sleep(2); XA "
      "COMMIT 'x'");
  following.expect_open({kRowChanged, R"(t missing_in_target {"k":2})"});
  const Meanwhile mixed(source, "SET GLOBAL binlog_format = 'MIXED'",
                        "SET GLOBAL binlog_format = 'ROW'");
  EXPECT_THAT(work.run({"follow"}).err, HasSubstr("SET GLOBAL binlog_format = 'ROW'"));
}

TEST(Replication, ALogThatIsResetIsFollowedAnew) {
  const Database source("mysql_replica", kOneRow);
  const Database target("sqlite", kOneRow);
  const Workplace work(source, target, "  t: {SIDES}");
  source.execute("FLUSH BINARY LOGS");
  const Following following(work);
  const std::string applied = source.execute("STOP REPLICA; SELECT @@gtid_executed");
  source.execute(
      fmt::format("RESET BINARY LOGS AND GTIDS; SET GLOBAL gtid_purged = '{}'; START REPLICA; "
                  "UPDATE t SET v = 1",
                  applied));
  following.expect_open({kRowChanged});
}

TEST(Replication, ACompressedTransactionIsFoundInFullAndARotationLosesNothing) {
  const Database source("mysql_primary", kOneRow);
  const Database target("sqlite", kOneRow);
  const Workplace work(source, target, "  t: {SIDES}");
  const Following following(work);
  source.execute("FLUSH BINARY LOGS; UPDATE t SET v = 1; FLUSH BINARY LOGS");
  following.expect_open({kRowChanged});
  EXPECT_FALSE(following.has_started_over("t"));
  source.execute("SET binlog_transaction_compression = ON; INSERT INTO t VALUES (2, 0)");
  following.expect_open({kRowChanged, R"(t missing_in_target {"k":2})"});
}

}  // namespace
}  // namespace lockstep::test
