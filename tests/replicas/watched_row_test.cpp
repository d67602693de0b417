// The rule of --max-lag, on looks whose times and versions are given.

#include "rows/lag/watched_row.h"

#include <gtest/gtest.h>

namespace lockstep::test {
namespace {

using namespace std::chrono_literals;
using State = WatchedRow::State;
using Versions = std::function<Both<Hash128>(int look)>;

constexpr SteadyTime kScan = SteadyTime() + 1h;

struct Watched {
  State state;
  std::chrono::milliseconds after;
  int looks;
  std::chrono::milliseconds lag;
};

// The scan saw version 1 on the source and 100 on the target. A look takes a millisecond.
Watched watch_row(const Versions& versions, std::optional<SteadyTime> caught_up_to = {}) {
  WatchedRow row({1, 100}, kScan);
  SteadyTime now = kScan;
  for (int looks = 1;; ++looks) {
    const auto [source, target] = versions(looks);
    const Look look{.max_lag = 2s, .began = now, .caught_up_to = caught_up_to, .ended = now + 1ms};
    const State state = row.judge({.versions = {source, target}, .shown = target}, look, true);
    if (state != State::open) {
      return {state, time_between(kScan, now), looks, row.lag()};
    }
    now = std::max(row.next_look(look), look.ended + 1ms);
  }
}

Both<Hash128> pair_of(int source, int target) {
  return {static_cast<Hash128>(source), static_cast<Hash128>(target)};
}

TEST(WatchedRow, IsRightOnceTheTargetShowsAVersionThatTheSourceHad) {
  const Watched row =
      watch_row([](int look) { return pair_of(look * 2, look < 50 ? 1001 + 2 * look : 20); });
  EXPECT_EQ(row.state, State::arrived);
  EXPECT_EQ(row.looks, 50);
  EXPECT_EQ(row.lag, 77ms);  // Since the eleventh look, which found that version gone.
}

TEST(WatchedRow, TheScansVersionAndAbsenceCountToo) {
  EXPECT_EQ(watch_row([](int) { return pair_of(2, 1); }).state, State::arrived);
  EXPECT_EQ(watch_row([](int look) { return look == 1 ? pair_of(0, 100) : pair_of(2, 0); }).state,
            State::arrived);
}

TEST(WatchedRow, AVersionThatWasNeverSeenDoesNotCount) {
  const Watched row = watch_row([](int look) { return pair_of(2 * look, 2 * look + 1); });
  EXPECT_EQ(row.state, State::unsettled);
  EXPECT_GE(row.after, 2s);
  EXPECT_LT(row.after, 2100ms);
}

TEST(WatchedRow, ASideThatStandsStillProvesItWrong) {
  for (const Versions& versions : std::initializer_list<Versions>{
           [](int) { return pair_of(1, 100); }, [](int look) { return pair_of(1000 + look, 100); },
           [](int look) { return pair_of(1, 1000 + look); }}) {
    const Watched row = watch_row(versions);
    EXPECT_EQ(row.state, State::wrong);
    EXPECT_GE(row.after, 2s);
  }
}

TEST(WatchedRow, ABusyRowThatIsLostWhileItIsWatchedIsWrong) {
  const Watched row = watch_row([](int look) { return pair_of(2 * look, look < 50 ? 101 : 0); });
  EXPECT_EQ(row.state, State::wrong);
  EXPECT_GT(row.after, 2050ms);
  EXPECT_LT(row.after, 2200ms);
}

TEST(WatchedRow, IsLookedAtOftenOnlyWhileItMoves) {
  EXPECT_LT(watch_row([](int) { return pair_of(1, 100); }).looks, 20);
  EXPECT_GT(watch_row([](int look) { return pair_of(1000 + look, 100); }).looks, 500);
}

TEST(WatchedRow, ATargetThatHasCaughtUpGetsNoMoreTime) {
  const Watched row = watch_row([](int) { return pair_of(1, 100); }, kScan);
  EXPECT_EQ(row.state, State::wrong);
  EXPECT_LT(row.after, 100ms);
  EXPECT_GE(watch_row([](int) { return pair_of(1, 100); }, kScan - 1ms).after, 2s);
  EXPECT_EQ(
      watch_row([](int look) { return pair_of(2 * look, look < 99 ? 2 * look + 1 : 2); }, kScan)
          .state,
      State::arrived);
}

TEST(WatchedRow, AnAbsenceThatIsNotProvedIsNoVersion) {
  WatchedRow row({1, 100}, kScan);
  for (const SteadyTime now : {kScan, kScan + 5s, kScan + 10s}) {
    EXPECT_EQ(row.judge({}, {.max_lag = 2s, .began = now, .ended = now}, true), State::open);
  }
  EXPECT_TRUE(row.needs_scan());
}

}  // namespace
}  // namespace lockstep::test
