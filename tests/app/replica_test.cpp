// The rounds of a lag recheck, what a stored recheck can settle, and where a watermark starts.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "support/relay.h"
#include "support/workplace.h"

namespace lockstep::test {
namespace {

using Json = nlohmann::json;

const std::string kTable = "CREATE TABLE t (k int PRIMARY KEY, v int);";
const std::string kChanged = "mismatch\nchanged {\"k\": 1} v";

class LagRounds : public testing::Test {
 protected:
  // Writes changes[N] to the target between look N and the next, where the scan is look 0.
  std::string diff(int rechecks, const std::vector<std::string>& changes) {
    looks_ = 0;
    const Relay relay(target_.url() + "?ssl_mode=disabled", [&](const std::string& request) {
      const bool is_look = contains(request, "START TRANSACTION");
      looks_ += is_look ? 1 : 0;
      if (is_look && looks_ > 1 && looks_ - 2 < changes.size()) {
        target_.execute(changes[looks_ - 2]);
      }
      return Relay::Fault{};
    });
    return summary_of({"diff", source_.url(), relay.url(), "--recheck-delay=0",
                       fmt::format("--recheck={}", rechecks)});
  }

  Database source_{"sqlite", kTable + "INSERT INTO t VALUES (1, 1)"};
  Database target_{"mariadb", kTable + "INSERT INTO t VALUES (1, 0)"};
  std::atomic<size_t> looks_ = 0;
};

TEST_F(LagRounds, GoOnAsOftenAsAsked) {
  EXPECT_EQ(diff(3, {}), kChanged);
  EXPECT_EQ(looks_, 4);
}

TEST_F(LagRounds, EndWhenNoKeyIsLeft) {
  EXPECT_EQ(diff(9, {"UPDATE t SET v = 5", "UPDATE t SET v = 1"}), "match\nin_flight 1");
  EXPECT_EQ(looks_, 3);
  EXPECT_EQ(diff(9, {}), "match");
  EXPECT_EQ(looks_, 1);
}

TEST_F(LagRounds, OnlyTheLastLookTellsWhetherARowIsUnsettled) {
  EXPECT_EQ(diff(2, {"UPDATE t SET v = 5"}), kChanged);
  EXPECT_EQ(diff(2, {"DO 0", "UPDATE t SET v = 6"}), kChanged + "\nunsettled 1");
}

TEST(StoredRecheck, TakesOnlyTheNamedMappingAndOnlyItsOpenKeys) {
  const std::string other = "CREATE TABLE u AS SELECT * FROM t";
  const Database source("postgres", kTable + "INSERT INTO t VALUES (1, 1), (2, 2);" + other);
  const Database target("postgres", kTable + "INSERT INTO t VALUES (1, 0), (2, 2);" + other);
  const Workplace work(source, target, "  t: {SIDES}\n  u: {SIDES, key: k}");
  work.run({"run"});
  target.execute("UPDATE t SET v = 1");
  const Finished named = work.run({"recheck", "latest", "-m", "t", "--format=json"});
  EXPECT_EQ(named.code, 0);
  EXPECT_EQ(Json::parse(named.out)["tables"][0]["partial"], true);
  target.execute("UPDATE t SET v = 9");
  EXPECT_EQ(work.run({"recheck", "latest", "-m", "t"}).code, 0);
  EXPECT_EQ(work.run({"recheck", "latest"}).code, 1);
}

TEST(StoredRecheck, CannotSettleAMappingWithoutAKeyOrAColumn) {
  const Database source("postgres", kTable + "CREATE TABLE heap AS SELECT 1 AS v");
  const Database target("postgres",
                        "CREATE TABLE t (k int PRIMARY KEY); CREATE TABLE heap (v int)");
  const Workplace work(source, target, "  t: {SIDES}\n  heap: {SIDES}");
  work.run({"run"});
  target.execute("ALTER TABLE t ADD v int; INSERT INTO heap VALUES (1)");
  EXPECT_EQ(work.summary({"recheck", "1", "-m", "t"}), "mismatch\nnotice NOT_COMPARED");
  EXPECT_EQ(work.summary({"recheck", "1", "-m", "heap"}), "mismatch\nnotice RECHECK_NEEDS_KEY");
  EXPECT_EQ(work.run({"run"}).code, 0);
}

// SQLite may hold a time in any spelling.
TEST(StoredRecheck, ScansForAKeyThatSqlCannotSpell) {
  const std::string table = "CREATE TABLE t (at datetime PRIMARY KEY, v int);";
  const Database source("sqlite", table + "INSERT INTO t VALUES ('2024-01-01 10:00:00', 1)");
  const Database target("sqlite", table);
  const Workplace work(source, target, "  t: {SIDES}");
  EXPECT_EQ(work.run({"run"}).code, 1);
  target.execute("INSERT INTO t VALUES ('2024-01-01T12:00:00+02:00', 1)");
  EXPECT_EQ(work.summary({"recheck", "1"}), "match");
}

class Watermarks : public testing::TestWithParam<std::string> {
 protected:
  // Row N was written N minutes after ten.
  static std::string rows(const std::string& time_type) {
    std::string sql = "CREATE TABLE t (k int PRIMARY KEY, v int, at " + time_type + ");";
    for (int k = 1; k <= 9; ++k) {
      sql += fmt::format("INSERT INTO t VALUES ({0}, 0, '2024-01-01 10:0{0}:00');", k);
    }
    return sql;
  }

  std::string time_type() const { return GetParam() == "postgres" ? "timestamp" : "datetime"; }

  Database source_{"postgres", rows("timestamp")};
  Database target_{GetParam(), rows(time_type())};
};

TEST_P(Watermarks, StartWhereTheSlowerSideHadArrived) {
  const Workplace work(source_, target_, "  t: {SIDES, watermark: at}");
  source_.execute("INSERT INTO t VALUES (30, 0, '2024-01-01 10:30:00')");
  work.run({"run"});
  target_.execute(
      "INSERT INTO t VALUES (20, 0, '2024-01-01 10:20:00'), (30, 0, '2024-01-01 10:30:00')");
  EXPECT_EQ(work.summary({"run"}), "mismatch\nmissing_in_source {\"k\": 20}\nnotice PARTIAL_RUN");
}

TEST_P(Watermarks, AnOverlapOfMinutesReachesJustThatFarBack) {
  const Workplace work(source_, target_, "  t: {SIDES, watermark: at, watermark_overlap: 5m}");
  EXPECT_EQ(work.summary({"run"}), "match");
  target_.execute("UPDATE t SET v = 1 WHERE k IN (3, 4)");
  EXPECT_EQ(work.summary({"run"}), "mismatch\nchanged {\"k\": 4} v\nnotice PARTIAL_RUN");
}

TEST_P(Watermarks, AnotherDatabaseOrColumnTypeMakesTheRunFull) {
  const Workplace work(source_, target_, "  t: {SIDES, watermark: at}");
  EXPECT_EQ(work.summary({"run"}), "match");
  const Database other(GetParam(), rows(time_type()) + "UPDATE t SET v = 1 WHERE k = 1");
  write_file(work.file("lockstep.yaml"),
             replace_all(work.read("lockstep.yaml"), target_.url(), other.url()));
  EXPECT_EQ(work.summary({"run"}), kChanged);
  source_.execute("ALTER TABLE t ALTER v TYPE bigint USING (k < 3)::int");
  EXPECT_EQ(work.summary({"run"}), "mismatch\nchanged {\"k\": 2} v");
}

INSTANTIATE_TEST_SUITE_P(Runs, Watermarks, testing::Values("postgres", "mariadb"),
                         [](const auto& each) { return each.param; });

}  // namespace
}  // namespace lockstep::test
