#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::inline value {

// The numbers are part of the stored form of keys (see packing.h): never change one.
enum class Tag : uint8_t {
  null = 0,
  boolean = 1,     // `integer` is 0 or 1.
  integer = 2,     // `integer`.
  decimal = 3,     // `bytes` is the number as written, or NaN, Infinity or -Infinity.
  float32 = 4,     // `real`, exactly widened.
  float64 = 5,     // `real`.
  text = 6,        // `bytes`, in UTF-8. Also whatever fits no other tag, such as a zero date.
  binary = 7,      // `bytes`.
  uuid = 8,        // `bytes`, sixteen of them.
  json = 9,        // `bytes` is canonical JSON. Engines give JSON as text.
  date = 10,       // `integer` is its midnight, in seconds from 1970.
  timestamp = 11,  // `integer` seconds from 1970 on a wall clock, and `picoseconds`.
  instant = 12,    // The same, in UTC.
  time = 13,       // `integer` seconds from midnight, rounded down, and `picoseconds`.
};

inline constexpr int64_t kPicosecondsPerSecond = 1'000'000'000'000;

// The seconds of the dates, timestamps and instants "infinity" and "-infinity".
inline constexpr int64_t kEndOfTime = std::numeric_limits<int64_t>::max();
inline constexpr int64_t kStartOfTime = std::numeric_limits<int64_t>::min();

// One value as a driver returned it, or in canonical form. It does not own `bytes`.
struct Value {
  Tag tag = Tag::null;
  int64_t integer = 0;
  int64_t picoseconds = 0;
  double real = 0;
  std::string_view bytes;

  static Value of_integer(int64_t number) { return {.tag = Tag::integer, .integer = number}; }
  static Value of_boolean(bool truth) { return {.tag = Tag::boolean, .integer = truth ? 1 : 0}; }
  static Value of_float(float number) { return {.tag = Tag::float32, .real = number}; }
  static Value of_double(double number) { return {.tag = Tag::float64, .real = number}; }
  static Value of_bytes(Tag tag, std::string_view bytes) { return {.tag = tag, .bytes = bytes}; }
  static Value of_text(std::string_view text) { return of_bytes(Tag::text, text); }

  // For the tags date, timestamp, instant and time.
  static Value of_microseconds(Tag tag, int64_t microseconds) {
    const int64_t remainder = microseconds % 1'000'000;
    const int64_t borrow = remainder < 0 ? 1 : 0;
    return {.tag = tag,
            .integer = microseconds / 1'000'000 - borrow,
            .picoseconds = (remainder + borrow * 1'000'000) * 1'000'000};
  }

  bool is_null() const { return tag == Tag::null; }
  bool is_number() const { return tag >= Tag::boolean && tag <= Tag::float64; }
  bool is_moment() const { return tag >= Tag::date && tag <= Tag::instant; }
  bool is_endless() const { return integer == kEndOfTime || integer == kStartOfTime; }
};

using Row = std::span<const Value>;

// The value as reports show it: instants in RFC 3339, binary as \x and hex. NULL is "NULL".
std::string to_text(const Value& value);

inline std::optional<std::string> to_optional_text(const Value& value) {
  return value.is_null() ? std::nullopt : std::optional(to_text(value));
}

// Whether to_text gives a JSON number.
bool is_finite_number(const Value& value);

}  // namespace lockstep::inline value
