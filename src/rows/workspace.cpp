#include "rows/workspace.h"

#include "base/cancellation.h"

namespace lockstep::inline rows {

void Throttle::admit(uint64_t rows, uint64_t rows_per_second, const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  // Time spent reading counts towards the wait, but a pause earns no burst.
  constexpr auto kLongestCredit = std::chrono::milliseconds(20);
  const auto cost = std::chrono::nanoseconds(rows * 1'000'000'000 / rows_per_second);
  std::unique_lock lock(mutex_);
  admitted_until_ = std::max(admitted_until_, Clock::now() - kLongestCredit) + cost;
  const auto wait = std::chrono::ceil<std::chrono::milliseconds>(admitted_until_ - Clock::now());
  lock.unlock();
  sleep_unless_cancelled(wait, stop);
}

}  // namespace lockstep::inline rows
