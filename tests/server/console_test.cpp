#include <fmt/format.h>

#include "server/harness.h"
#include "support/paths.h"

namespace lockstep::test {
namespace {

// The steps are in console_walk.js, which relies on these rows.
TEST(ServerConsole, GoesFromOnboardingToARecheckInABrowser) {
  const Database source("mariadb", R"(
    CREATE TABLE orders (id bigint PRIMARY KEY, note varchar(80));
    INSERT INTO orders SELECT seq, 'gift' FROM seq_1_to_40;
    INSERT INTO orders VALUES (9007199254740993, '<img src=x onerror=alert(1)>');
    CREATE TABLE materials (code varchar(8) PRIMARY KEY, price int);
    INSERT INTO materials VALUES ('A', 1), ('B', 2);)");
  const Database target("postgres", R"(
    CREATE TABLE orders (id bigint PRIMARY KEY, note text);
    INSERT INTO orders SELECT n, 'gift' FROM generate_series(1, 10) n;
    INSERT INTO orders VALUES (9007199254740993, '<img src=x onerror=alert(1)>' || chr(8203) || ' ');
    CREATE TABLE materials (code char(8) PRIMARY KEY, price int);
    INSERT INTO materials VALUES ('A', 1), ('B', 3);)");
  const Database empty("postgres");
  const TestServer server(fmt::format("connections: {{shop: '{}', warehouse: '{}', zero: '{}'}}",
                                      source.url(), target.url(), empty.url()));
  const Json stage{{"url", server.url()},
                   {"operator", server.token()},
                   {"viewer", server.new_token("guest", "viewer")},
                   {"targetClient", target.client()}};
  const Finished walk =
      Process({"node", project_path("tests/server/console_walk.js"), stage.dump()}).wait();
  EXPECT_EQ(walk.code, 0) << walk.out << walk.err << server.log();
  EXPECT_THAT(walk.out, testing::EndsWith("Done.\n"));
}

}  // namespace
}  // namespace lockstep::test
