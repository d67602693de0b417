#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "value/value.h"

namespace lockstep::inline value {

inline constexpr int64_t kSecondsPerDay = 86400;

// A day of the Gregorian calendar, extended backwards. The year before 1 is 0, written "0001 BC".
struct CivilDate {
  int64_t year;
  int month;
  int day;

  bool operator==(const CivilDate&) const = default;
};

bool is_valid(const CivilDate& date);
int64_t midnight_of(const CivilDate& date);  // In seconds from 1970.
CivilDate date_of(int64_t seconds);
int64_t seconds_into_day(int64_t seconds);

// "2024-03-01" is a date, "2024-03-01 12:00[:00[.5]]" (or with T) a timestamp, and the same with
// Z, UTC or an offset an instant. " BC" may follow. Also reads "infinity" and "-infinity".
std::optional<Value> read_moment(std::string_view text);

// "12:00[:00[.5]]" or "-838:59:59". One with an offset becomes the time of day in UTC.
std::optional<Value> read_time(std::string_view text);

// "+05:30", "-08", "+0100" or "Z", as seconds east of UTC.
std::optional<int64_t> read_offset(std::string_view text);

// "2024-03-01", "2024-03-01 12:00:00.5" or "2024-03-01T12:00:00.5Z", by the value's tag.
std::string format_moment(const Value& value);
std::string format_time(const Value& value);

// Keeps `digits` of the seconds' fraction; half a unit goes up if `round` is set.
Value with_precision(Value value, int digits, bool round);

}  // namespace lockstep::inline value
