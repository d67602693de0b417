// What a repair refuses, and what it warns of.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>

#include "base/text.h"
#include "support/paths.h"
#include "support/repair.h"

namespace lockstep::test {
namespace {

using ::testing::HasSubstr;

const std::string kOneRow =
    "CREATE TABLE t (id int PRIMARY KEY, v int); INSERT INTO t VALUES (1, 1);";
const std::string kOneChangedRow = kOneRow + "UPDATE t SET v = 2;";

std::string notices_of_repair(const Database& source, const std::string& target_url) {
  const Workplace work;
  work.run({"init", source.url(), target_url, "--yes"});
  work.run({"run"});
  return work.run({"repair", "1"}).err;
}

TEST(RepairRefuses, AQueryAndSeveralTargets) {
  const Database source("sqlite", kOneRow);
  const Database one("sqlite", kOneChangedRow);
  const Database two("sqlite", kOneChangedRow);
  const Workplace work;
  write_file(work.file("lockstep.yaml"), fmt::format(R"(
connections: {{s: '{}', a: '{}', b: '{}'}}
mappings:
  a: {{source: {{connection: s, table: t}}, target: {{connection: a, table: t}}}}
  b: {{source: {{connection: s, table: t}}, target: {{connection: b, table: t}}}}
  q: {{source: {{connection: s, table: t}}, target: {{connection: a, query: SELECT * FROM t}}, key: id}}
)",
                                                     source.url(), one.url(), two.url()));
  work.run({"run", "a", "b"});
  EXPECT_THAT(work.run({"repair", "1"}).err, HasSubstr("different targets"));
  EXPECT_THAT(work.run({"repair", "1", "-m", "b"}).out, HasSubstr("UPDATE"));
  work.run({"run", "q"});
  EXPECT_THAT(work.run({"repair", "2"}).err, HasSubstr("the target is a query"));
}

TEST(RepairRefuses, MoreThanAMillionKeys) {
  const std::string table = "CREATE TABLE t (id integer PRIMARY KEY);";
  const Database source("sqlite",
                        table + "INSERT INTO t SELECT value FROM generate_series(0, 1e6)");
  const Database target("sqlite", table);
  const Workplace work(source, target, "  t: {SIDES}");
  work.run({"run"});
  EXPECT_THAT(work.run({"repair", "1"}).err, HasSubstr("LIMIT_EXCEEDED"));
}

TEST(RepairWarns, OfAReadOnlyTarget) {
  const Database target("postgres", kOneChangedRow);
  target.execute(
      fmt::format("ALTER DATABASE {} SET default_transaction_read_only = on", target.name()));
  EXPECT_THAT(notices_of_repair(Database("sqlite", kOneRow), target.url()),
              HasSubstr("TARGET_IS_REPLICA"));
}

TEST(RepairWarns, OfAStandby) {
  const TemporaryFolder folder;
  std::filesystem::permissions(folder.path(), std::filesystem::perms::all);
  const std::string data = folder.file("data");
  const auto command = [&](const std::string& program, std::vector<std::string> words) {
    words.insert(words.begin(), required_variable("LOCKSTEP_TEST_POSTGRES_BIN") + '/' + program);
    if (geteuid() == 0) {
      words.insert(words.begin(), {"setpriv", "--reuid=nobody"});  // It refuses to run as root.
    }
    return words;
  };
  run_checked(command("initdb", {"--no-sync", "--username=postgres", "--auth=trust", data}));
  run_checked(command("postgres", {"--single", "-F", "-D", data, "postgres"}),
              {.input = kOneChangedRow});
  write_file(data + "/standby.signal", "");
  Process standby(command("postgres", {"-F", "-D", data, "-h", "", "-k", folder.path()}));
  wait_until([&] { return contains(standby.err_so_far(), "accept read-only connections"); });
  EXPECT_THAT(notices_of_repair(Database("sqlite", kOneRow),
                                "postgresql://postgres@/postgres?host=" + folder.path()),
              HasSubstr("TARGET_IS_REPLICA"));
  standby.signal(SIGQUIT);
  standby.wait();
}

}  // namespace
}  // namespace lockstep::test
