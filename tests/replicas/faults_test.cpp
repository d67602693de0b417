// Beside a replicator that delays, reorders, drops and corrupts writes, each lasting fault is
// reported and nothing else is.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "base/text.h"
#include "replicas/faulty_replicator.h"

namespace lockstep::test {
namespace {

using Fault = FaultyReplicator::Fault;
using Lines = Following::Lines;
using Servers = std::pair<std::string, std::string>;

constexpr std::array kFaults{Fault::drop, Fault::corrupt, Fault::reorder, Fault::stray,
                             Fault::lose_busy};

// A user who may do no more than the manual asks for.
class Reader {
 public:
  explicit Reader(const Database& database)
      : database_(database), is_postgres_(database.server().starts_with("postgres")) {
    database.execute(fmt::format(
        fmt::runtime(is_postgres_ ? "CREATE ROLE {0} LOGIN REPLICATION; GRANT SELECT ON t TO {0}"
                                  : "CREATE USER {0}@'127.0.0.1', {0}@localhost; GRANT SELECT ON t "
                                    "TO {0}@'127.0.0.1', {0}@localhost; GRANT REPLICATION SLAVE, "
                                    "REPLICATION CLIENT ON *.* TO {0}@'127.0.0.1', {0}@localhost"),
        database.name()));
  }

  std::string url() const { return database_.url_as(database_.name()); }

  // Some of them may end by themselves first.
  void kill_connections() const {
    const std::string list = database_.execute(fmt::format(
        fmt::runtime(is_postgres_ ? "SELECT format('SELECT pg_terminate_backend(%s);', pid) FROM "
                                    "pg_stat_activity WHERE usename = '{}'"
                                  : "SELECT concat('KILL ', id, ';') FROM "
                                    "information_schema.processlist WHERE user = '{}'"),
        database_.name()));
    EXPECT_NE(list, "");
    for (const std::string& kill : split(list, '\n')) {
      Process(database_.client(), {.input = kill}).wait();
    }
  }

 private:
  const Database& database_;
  bool is_postgres_;
};

class FaultyReplica : public testing::TestWithParam<Servers> {
 protected:
  FaultyReplica() {
    write_file(work_.file("lockstep.yaml"),
               fmt::format("connections: {{a: '{}', b: '{}'}}\nmappings: {{t: {{source: "
                           "{{connection: a}}, target: {{connection: b}}, max_lag: 3s}}}}",
                           readers_[0].url(), readers_[1].url()));
  }

  Database source_{GetParam().first, FaultyReplicator::kTable};
  Database target_{GetParam().second, FaultyReplicator::kTable};
  std::array<Reader, 2> readers_{Reader(source_), Reader(target_)};
  Workplace work_;
  FaultyReplicator replicator_{source_, target_, 20240229};
};

TEST_P(FaultyReplica, MaxLagFindsJustTheLastingFaults) {
  replicator_.await_faults();
  for (const char* strategy : {"stream", "pushdown", "stream"}) {
    const Finished run = work_.run({"run", "--strategy", strategy});
    EXPECT_EQ(run.code, 0) << run.out;
    EXPECT_THAT(run.out, testing::HasSubstr("in flight"));
  }
  Lines planted;
  for (const Fault fault : kFaults) {
    planted.insert(replicator_.commit(fault));
  }
  replicator_.await_faults();
  EXPECT_EQ(differences_in(work_.run({"run", "--format=jsonl"})), planted);
}

TEST_P(FaultyReplica, FollowFindsJustTheLastingFaultsAcrossKilledConnections) {
  Following following(work_, 1, {"--max-lag=3s"});
  EXPECT_EQ(following.result("t")["partial"], false);
  Lines planted;
  for (const Fault fault : kFaults) {
    planted.insert(replicator_.commit(fault));
  }
  following.expect_open(planted);
  EXPECT_FALSE(following.has_started_over("t"));
  for (const Reader& reader : readers_) {
    reader.kill_connections();
    for (const Fault fault : kFaults) {
      planted.insert(replicator_.commit(fault));
    }
    following.expect_open(planted);
  }
  EXPECT_EQ(following.ever_opened(), planted);
  following.process().signal(SIGINT);
  EXPECT_EQ(following.process().wait().code, 1);
  EXPECT_EQ(differences_in(work_.run({"runs", "show", "1", "--format=jsonl"})), planted);
}

TEST_P(FaultyReplica, FollowReportsNothingOfAFaultlessRun) {
  Following following(work_, 1, {"--max-lag=3s", "--for=4s"});
  readers_[0].kill_connections();
  wait_until([&] { return contains(following.process().out_so_far(), "\"summary\""); });
  EXPECT_THAT(following.ever_opened(), testing::IsEmpty());
  EXPECT_TRUE(following.has_started_over("t"));
  EXPECT_EQ(following.result("t")["partial"], false);
  EXPECT_EQ(following.process().wait().code, 0);
}

INSTANTIATE_TEST_SUITE_P(Engines, FaultyReplica,
                         testing::Values(Servers{"postgres_primary", "mariadb_primary"},
                                         Servers{"mariadb_primary", "mysql_primary"},
                                         Servers{"mysql_primary", "postgres_primary"}),
                         [](const auto& each) {
                           return each.param.first + "_to_" + each.param.second;
                         });

}  // namespace
}  // namespace lockstep::test
