#pragma once

#include <bitset>
#include <cstdint>
#include <optional>
#include <string_view>

namespace lockstep::inline config {

// A cron expression, read in UTC: minute, hour, day of the month, month and day of the week, or a
// word such as @hourly.
class Schedule {
 public:
  // Throws INVALID_OPTION, also for a day that never comes.
  explicit Schedule(std::string_view text);

  // The first due time later than `seconds`. Both count from 1970.
  int64_t next_after(int64_t seconds) const { return *search(seconds); }

 private:
  bool is_due_on(int64_t midnight) const;
  std::optional<int64_t> search(int64_t seconds) const;

  std::bitset<60> minutes_;
  std::bitset<60> hours_;
  std::bitset<60> days_;
  std::bitset<60> months_;
  std::bitset<60> weekdays_;
  // As in cron, where both kinds of day are restricted, either suffices.
  bool either_day_ = false;
};

}  // namespace lockstep::inline config
