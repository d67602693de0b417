// The options that limit what a comparison asks of a production server.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <chrono>

#include "base/text.h"
#include "support/database.h"
#include "support/relay.h"
#include "support/summary.h"

namespace lockstep::test {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using Words = std::vector<std::string>;

std::string tables(int count, int rows) {
  std::string sql;
  for (int table = 0; table < count; ++table) {
    sql += fmt::format(
        "CREATE TABLE t{0} (id int PRIMARY KEY, payload int);"
        "INSERT INTO t{0} SELECT value, 0 FROM generate_series(1, {1}) value;",
        table, rows);
  }
  return sql;
}

// Counts the logins to a PostgreSQL database, and plays `fault` at each.
class Logins {
 public:
  explicit Logins(const std::string& url, const Relay::Fault& fault = {})
      : relay_(url + "?sslmode=disable", [this, fault](const std::string& request) {
          const bool is_login = request.size() > 8 && request.substr(4, 2) == kProtocol;
          count_ += is_login ? 1 : 0;
          return is_login ? fault : Relay::Fault{};
        }) {}

  const std::string& url() const { return relay_.url(); }
  int count() const { return count_; }

 private:
  static constexpr std::string_view kProtocol{"\0\3", 2};

  std::atomic<int> count_ = 0;
  Relay relay_;
};

// Only a least time is asked for, which no slow machine can break.
TEST(Load, TheRateHoldsForAllTablesOfASideTogether) {
  const Database source("sqlite", tables(4, 250));
  const Database target("sqlite", tables(4, 250));
  const auto start = std::chrono::steady_clock::now();
  EXPECT_EQ(
      summary_of({"diff", source.url(), target.url(), "--jobs=4", "--max-rows-per-second=1000"}),
      "match");
  EXPECT_GT(std::chrono::steady_clock::now() - start, std::chrono::milliseconds(900));
}

TEST(Load, NoStatementOfAPagedScanAsksForMoreThanAPage) {
  const Database source("postgres", tables(1, 95));
  const Database target("sqlite", tables(1, 95));
  const Finished run =
      run_lockstep({"diff", source.url(), target.url(), "--page-size=10", "--verbose"});
  EXPECT_EQ(run.code, 0);
  Words reads = split(run.err, '\n');
  std::erase_if(reads, [](const std::string& sql) {
    return !contains(sql, "\"payload\"") || !contains(sql, "\"public\"");
  });
  EXPECT_EQ(reads.size(), 10);
  EXPECT_THAT(reads, testing::Each(HasSubstr("LIMIT 10")));
}

TEST(Load, ConnectionsAreAtMostJobsTimesScanParts) {
  const Database source("postgres", tables(8, 3000));
  const Database target("sqlite", tables(8, 3000));
  const std::string sessions =
      "--source-where=(SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() "
      "AND application_name = 'lockstep' AND state <> 'idle') BETWEEN 1 AND ";
  for (const int jobs : {1, 3}) {
    const Logins logins(source.url());
    EXPECT_EQ(summary_of({"diff", logins.url(), target.url(), fmt::format("--jobs={}", jobs),
                          "--scan-parts=1"}),
              "match");
    EXPECT_THAT(logins.count(), testing::AllOf(testing::Ge(1), testing::Le(jobs)));
    EXPECT_EQ(summary_of({"diff", source.url(), target.url(), fmt::format("--jobs={}", jobs),
                          "--scan-parts=2", sessions + std::to_string(jobs * 2)}),
              "match");
  }
}

TEST(Load, ALoginThatGetsNoAnswerEndsAtTheConnectTimeout) {
  const Database target("sqlite", tables(1, 1));
  for (const std::string server : {"postgres", "mariadb"}) {
    const Database source(server);
    const Relay relay(source.url(), [](const std::string&) { return Relay::Fault{.stall = true}; });
    EXPECT_THAT(summary_of({"diff", relay.url(), target.url(), "--connect-timeout=1s",
                            "--stall-timeout=10m", "--retries=0"}),
                StartsWith("failed CONNECTION_"))
        << server;
  }
}

TEST(Load, AFailedLoginIsTriedAsOftenAsAsked) {
  const Database source("postgres", tables(3, 1));
  const Database target("sqlite", tables(3, 1));
  for (const int retries : {0, 2}) {
    const Logins logins(source.url(), {.cut_after = 1});
    EXPECT_THAT(
        summary_of({"diff", logins.url(), target.url(), fmt::format("--retries={}", retries)}),
        StartsWith("failed CONNECTION_"));
    EXPECT_EQ(logins.count(), 1 + retries);
  }
}

TEST(Load, AWrongPasswordIsTriedOnceForAllMappings) {
  const Database source("postgres", tables(3, 1));
  const Database target("sqlite", tables(3, 1));
  const Logins logins(source.url_as("password_user:wrong"));
  const TemporaryFolder folder;
  std::string contract =
      fmt::format("connections: {{a: '{}', b: '{}'}}\nmappings:\n", logins.url(), target.url());
  for (const char* table : {"t0", "t1", "t2"}) {
    contract +=
        fmt::format("  {}: {{source: {{connection: a}}, target: {{connection: b}}}}\n", table);
  }
  write_file(folder.file("lockstep.yaml"), contract);
  EXPECT_EQ(summary_of({"run", "--retries=5"}, {.folder = folder.path()}),
            "refused AUTHENTICATION_FAILED");
  EXPECT_EQ(logins.count(), 1);
}

TEST(Load, ConnectionsCarryTheApplicationName) {
  const std::vector<std::array<std::string, 3>> ways{
      {"postgres", "?sslmode=disable", std::string("application_name") + '\0' + "lockstep"},
      {"mariadb", "?ssl_mode=disabled", "program_name\x08lockstep"},
      {"clickhouse", "", "User-Agent: lockstep/"},
      {"trino", "", "X-Trino-Source: lockstep"}};
  const Database target("sqlite", tables(1, 1));
  for (const auto& [server, options, name] : ways) {
    const Database source(server);
    std::atomic<bool> was_sent = false;
    const Relay relay(source.url() + options, [&, wanted = name](const std::string& request) {
      was_sent = was_sent || contains(request, wanted);
      return Relay::Fault{};
    });
    run_lockstep({"diff", relay.url(), target.url()});
    EXPECT_TRUE(was_sent) << server;
  }
}

}  // namespace
}  // namespace lockstep::test
