#pragma once

#include <optional>
#include <string>
#include <string_view>
#include "value/value.h"

namespace lockstep::inline value {

// A day is 24 hours. A month is no number of days, and so is counted apart.
struct Duration {
  int64_t months = 0;
  Value time{.tag = Tag::time};

  static Duration of(int64_t months, int64_t days, int64_t nanoseconds);

  // A time if it has no months, and else a text such as "14 months 26:00:00".
  Value to_value(std::string& storage) const;
};

// "-26:00:00", "1 year 2 mons -3 days +04:05:06", "5 seconds", SQL's "-1 02:00:00" and "1-2", and
// ISO 8601's "P1Y2M3DT4H5M6.5S".
std::optional<Duration> read_duration(std::string_view text);

}  // namespace lockstep::inline value
