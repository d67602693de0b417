// A fault at every point of a run's conversation with its server.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>
#include <future>

#include "support/odbc.h"
#include "support/paths.h"
#include "support/relay.h"
#include "support/workplace.h"

namespace lockstep::test {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kSlowTable =
    "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1), (2, 2)";
constexpr const char* kAnswer = "mismatch\nchanged {\"id\": 2} v\nmissing_in_target {\"id\": 3}";
constexpr const char* kContract = R"(
connections: {{a: "{}", b: "{}"}}
mappings: {{t: {{source: {{connection: a}}, target: {{connection: b}}}}}})";

using Fault = Relay::Fault;

// The target is what is left of the source without its last row, so a read that ends early could
// pass for a match.
class Interruption : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const Relay relay(source_.url(), [&](const std::string&) {
      ++requests_;
      return Fault{};
    });
    ASSERT_EQ(diff(relay, {}), kAnswer);
  }

  // Calls `fault` as the request with that number goes to the source.
  Relay faulty_source(size_t request, const std::function<Fault()>& fault) const {
    return Relay(source_.url(), [=, seen = size_t{0}](const std::string&) mutable {
      return seen++ == request ? fault() : Fault{};
    });
  }

  std::string diff(const Relay& source, std::vector<std::string> options) const {
    options.insert(options.begin(),
                   {"diff", source.url(), target_.url(), "--recheck=1", "--recheck-delay=0"});
    return summary_of(options);
  }

  // Plays the fault at each request in turn, and returns how many of those runs failed.
  int failures_under(const std::function<Fault()>& fault, const std::string& stall_timeout) const {
    int failures = 0;
    for (size_t request = 0; request < requests_; ++request) {
      const std::string outcome =
          diff(faulty_source(request, fault),
               {"--retries=0", "--connect-timeout=2s", "--stall-timeout=" + stall_timeout});
      EXPECT_THAT(outcome, AnyOf(kAnswer, StartsWith("failed "))) << "at request " << request;
      failures += outcome == kAnswer ? 0 : 1;
    }
    return failures;
  }

  // Rewrites the table, which older snapshots then see as empty, and keeps its rows. False if a
  // reader's lock stands in the way.
  bool rewrite_table(const std::string& type) const {
    const std::string sql =
        GetParam() == "postgres"
            ? "SET lock_timeout = 1; ALTER TABLE t ALTER v TYPE " + type
            : "SET lock_wait_timeout = 0; ALTER TABLE t MODIFY v " + type + ", ALGORITHM = COPY";
    return Process(source_.client(), {.input = sql}).wait().code == 0;
  }

  Database source_{GetParam(), kSlowTable + std::string(", (3, 3)")};
  Database target_{"sqlite", kSlowTable + std::string("; UPDATE t SET v = 0 WHERE id = 2")};
  size_t requests_ = 0;
};

TEST_P(Interruption, ACutConnectionFailsOrChangesNothing) {
  for (const size_t bytes : {3, 70}) {
    EXPECT_GT(failures_under([&] { return Fault{.cut_after = bytes}; }, "20s"), 3);
  }
  EXPECT_EQ(diff(faulty_source(requests_ * 2 / 3, [] { return Fault{.cut_after = 3}; }), {}),
            kAnswer + std::string("\nnotice RETRIED"));
}

TEST_P(Interruption, AStalledServerFailsOrChangesNothing) {
  EXPECT_GT(failures_under([] { return Fault{.stall = true}; }, "300ms"), 10);
}

TEST_P(Interruption, AnAlteredTableFailsOrChangesNothing) {
  int rewrites = 0;
  failures_under(
      [&] {
        rewrites += rewrite_table(rewrites % 2 == 0 ? "bigint" : "int") ? 1 : 0;
        return Fault{};
      },
      "20s");
  EXPECT_GT(rewrites, 3);
}

TEST_P(Interruption, ASignalLeavesTheStoreWholeAndNoFile) {
  const TemporaryFolder spill;
  const Workplace work;
  int interrupted = 0;
  for (size_t request = 0; request < requests_; ++request) {
    std::promise<void> reached;
    const Relay relay = faulty_source(request, [&] {
      reached.set_value();
      return Fault{.stall = true};
    });
    write_file(work.file("lockstep.yaml"), fmt::format(kContract, relay.url(), target_.url()));
    Process run(lockstep_command({"run", "--recheck=1", "--recheck-delay=0", "--memory=64K",
                                  "--connect-timeout=2s"}),
                {.folder = work.launch().folder, .environment = {"TMPDIR=" + spill.path()}});
    if (reached.get_future().wait_for(std::chrono::seconds(5)) == std::future_status::ready) {
      run.signal(request % 2 == 0 ? SIGINT : SIGKILL);
    }
    EXPECT_THAT(run.wait().code, AnyOf(1, 3, 128 + SIGKILL)) << "at request " << request;
    const std::string stored = work.stored_verdict("latest");
    EXPECT_THAT(stored, AnyOf("mismatch", "failed")) << "at request " << request;
    interrupted += stored == "failed" ? 1 : 0;
  }
  EXPECT_GT(interrupted, 10);
  EXPECT_TRUE(std::filesystem::is_empty(spill.path()));
}

TEST_P(Interruption, ASignalEndsAStalledLogin) {
  for (const bool over_odbc : {false, true}) {
    std::promise<void> reached;
    const Relay relay = faulty_source(0, [&] {
      reached.set_value();
      return Fault{.stall = true};
    });
    Process run(lockstep_command({"diff", over_odbc ? odbc_url(relay.url()) : relay.url(),
                                  target_.url(), "--connect-timeout=10m", "--format=jsonl"}));
    reached.get_future().wait();
    run.signal(SIGINT);
    EXPECT_EQ(summarize(run.wait()), "failed CANCELLED") << "over ODBC: " << over_odbc;
  }
}

INSTANTIATE_TEST_SUITE_P(Servers, Interruption, testing::Values("postgres", "mariadb"),
                         [](const auto& each) { return each.param; });

TEST(ClosedPipe, IsAFailureAndNoMatch) {
  const std::string many =
      "CREATE TABLE t (id integer PRIMARY KEY); INSERT INTO t SELECT value FROM "
      "generate_series(1, ";
  const Database source("sqlite", many + "50000)");
  const Database target("sqlite", many + "1)");
  const Finished run =
      Process({"bash", "-c",
               R"("$0" diff "$1" "$2" --format jsonl | head -n 1; exit "${PIPESTATUS[0]}")",
               program_path(), source.url(), target.url()})
          .wait();
  EXPECT_EQ(run.code, 3);
  EXPECT_THAT(run.err, HasSubstr("OUTPUT_FAILED"));
}

}  // namespace
}  // namespace lockstep::test
