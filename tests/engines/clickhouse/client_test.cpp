#include "engines/clickhouse/client.h"

#include <gmock/gmock.h>

#include <thread>

#include "support/database.h"
#include "support/errors.h"
#include "support/paths.h"
#include "support/process.h"
#include "support/summary.h"

namespace lockstep::clickhouse {
namespace {

using test::Database;
using test::error_of;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

Client reader(const std::string& url, SessionOptions options = {}) {
  return {parse_location(url), std::move(options), Access::read_only};
}

TEST(ClickhouseClient, ReturnsEveryByteOfText) {
  const Database database("clickhouse");
  std::string bytes = "é😀\\N";
  for (int byte = 0; byte < 256; ++byte) {
    bytes += static_cast<char>(byte);
  }
  const std::string name = quote_name("a`\\\n'b");
  EXPECT_THAT(reader(database.url())
                  .query(fmt::format("SELECT {1}, NULL, 7 FROM (SELECT {0} AS {1})",
                                     quote_text(bytes), name)),
              ElementsAre(ElementsAre(bytes, "", "7")));
}

TEST(ClickhouseClient, SpeaksTlsAndChecksBothCertificates) {
  const Database database("clickhouse", R"(
    CREATE TABLE a ORDER BY number AS SELECT number, toString(number) AS v FROM numbers(200000);
    CREATE TABLE b ORDER BY number AS SELECT * FROM a WHERE number <> 7;)");
  const std::string server =
      fmt::format("clickhouse://reader:reader@{}/{}?",
                  test::required_variable("LOCKSTEP_TEST_TLS_PROXY"), database.name());
  const std::string files = test::required_variable("LOCKSTEP_TEST_TLS_PROXY_FILES");
  const std::string trust = fmt::format("sslrootcert={}/certificate.pem", files);
  const std::string identity = fmt::format("sslcert={0}/certificate.pem&sslkey={0}/key.pem", files);
  const std::string url = server + trust + '&' + identity;
  for (const char* strategy : {"--strategy=stream", "--strategy=pushdown"}) {
    EXPECT_EQ(test::summary_of({"diff", url, url, "-ta=b", "-knumber", strategy}),
              "mismatch\nmissing_in_target {\"number\": 7}");
  }
  EXPECT_THAT(error_of([&] { reader(server + identity); }), StartsWith("TLS_FAILED"));
  EXPECT_THAT(error_of([&] { reader(server + trust); }), StartsWith("CONNECTION_"));
}

TEST(ClickhouseClient, WritesOnlyInAWritingSession) {
  const Database database("clickhouse", "CREATE TABLE t (id Int32) ENGINE = Memory");
  const std::string insert = "INSERT INTO t VALUES (1), (2)";
  EXPECT_THAT(error_of([&] { reader(database.url()).execute(insert); }), StartsWith("READ_ONLY"));
  EXPECT_EQ(Client(parse_location(database.url()), {}, Access::read_write).execute(insert), 2);
  EXPECT_EQ(database.execute("SELECT count() FROM t"), "2");
}

TEST(ClickhouseClient, LiftsTheLimitsThatWouldCutAResultOrRefuses) {
  const Database database("clickhouse");
  Client limited = reader(database.url_as("limited:limited"));
  EXPECT_EQ(limited.query("SELECT * FROM numbers(5)").size(), 5);
  EXPECT_THAT(error_of([&] { limited.query("SELECT sum(number) FROM numbers(900000)"); }),
              StartsWith("LIMIT_EXCEEDED"));
  EXPECT_THAT(error_of([&] { reader(database.url_as("limited_reader:limited_reader")); }),
              StartsWith("SESSION_PIN_FAILED: the settings limit and offset must be 0"));
  EXPECT_THAT(error_of([&] { reader(database.url_as("cut_reader:cut_reader")); }),
              StartsWith("SESSION_PIN_FAILED: the setting result_overflow_mode must be 'throw'"));
  EXPECT_EQ(reader(database.url_as("reader:reader")).query("SELECT * FROM numbers(5)").size(), 5);
}

TEST(ClickhouseClient, TakesSettingsFromTheUrlButKeepsItsPins) {
  const Database database("clickhouse");
  EXPECT_THAT(reader(database.url() + "?max_block_size=77&limit=1")
                  .query("SELECT getSetting('max_block_size') FROM numbers(2)"),
              ElementsAre(ElementsAre("77"), ElementsAre("77")));
  EXPECT_THAT(error_of([&] { reader(database.url() + "?query=x"); }),
              StartsWith("INVALID_LOCATION: 'query' is neither"));
}

TEST(ClickhouseClient, NamesWhatIsWrongWithALocation) {
  const Database database("clickhouse");
  EXPECT_THAT(error_of([&] { reader(database.url_as("reader:hunter2")); }),
              AllOf(StartsWith("AUTHENTICATION_FAILED"), Not(HasSubstr("hunter2"))));
  EXPECT_THAT(error_of([&] { reader(database.url() + "x"); }), StartsWith("UNKNOWN_DATABASE"));
  EXPECT_THAT(error_of([&] { reader(database.url() + "?ssl=true"); }),
              AllOf(StartsWith("CONNECTION_FAILED"), HasSubstr("ssl=false")));
}

TEST(ClickhouseClient, KillsAQueryThatIsCancelledOrStalls) {
  const Database database("clickhouse");
  const auto running = [&] {
    return database.execute(
        fmt::format("SELECT count() FROM system.processes WHERE query LIKE 'SELECT sum(%{}%'",
                    database.name()));
  };
  const std::string endless =
      fmt::format("SELECT sum(sleep(0.1)) AS {} FROM system.numbers", database.name());
  std::stop_source stop;
  // This user cannot have the server watch the connection, so only KILL QUERY ends the query.
  Client client = reader(database.url_as("reader:reader"), {.stop = stop.get_token()});
  const std::jthread canceller([&] {
    test::wait_until([&] { return running() == "1"; });
    stop.request_stop();
  });
  EXPECT_THAT(error_of([&] { client.query(endless); }), StartsWith("CANCELLED"));
  test::wait_until([&] { return running() == "0"; });

  EXPECT_THAT(error_of([&] {
                reader(database.url_as("reader:reader"), {.stall_timeout = std::chrono::seconds(2)})
                    .query(endless);
              }),
              StartsWith("SERVER_STALLED"));
  test::wait_until([&] { return running() == "0"; });
  EXPECT_THAT(error_of([&] {
                reader(database.url(), {.statement_timeout = std::chrono::milliseconds(1500)})
                    .query(endless);
              }),
              StartsWith("STATEMENT_CANCELLED"));
}

}  // namespace
}  // namespace lockstep::clickhouse
