#include "value/value.h"

#include <array>
#include <charconv>
#include <cmath>

#include "base/text.h"
#include "value/temporal.h"

namespace lockstep::inline value {
namespace {

template <typename Float>
std::string shortest_text(Float number) {
  if (!std::isfinite(number)) {
    return std::isnan(number) ? "NaN" : (number < 0 ? "-Infinity" : "Infinity");
  }
  // Where it is shorter, the plain form of to_chars spells out a large number's exact digits.
  constexpr Float kLargestExactInteger = 1ULL << std::numeric_limits<Float>::digits;
  std::array<char, 40> text{};
  const auto written =
      std::abs(number) > kLargestExactInteger
          ? std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific)
          : std::to_chars(text.begin(), text.end(), number);
  return {text.data(), written.ptr};
}

std::string uuid_text(std::string_view bytes) {
  std::string text = to_hex(bytes);
  for (const size_t at : {8, 13, 18, 23}) {
    text.insert(at, 1, '-');
  }
  return text;
}

}  // namespace

std::string to_text(const Value& value) {
  switch (value.tag) {
    case Tag::null:
      return "NULL";
    case Tag::boolean:
      return value.integer != 0 ? "true" : "false";
    case Tag::integer:
      return std::to_string(value.integer);
    case Tag::float32:
      return shortest_text(static_cast<float>(value.real));
    case Tag::float64:
      return shortest_text(value.real);
    case Tag::binary:
      return "\\x" + to_hex(value.bytes);
    case Tag::uuid:
      return uuid_text(value.bytes);
    case Tag::date:
    case Tag::timestamp:
    case Tag::instant:
      return format_moment(value);
    case Tag::time:
      return format_time(value);
    case Tag::decimal:
    case Tag::text:
    case Tag::json:
      break;
  }
  return std::string(value.bytes);
}

bool is_finite_number(const Value& value) {
  if (value.tag == Tag::decimal) {
    return !value.bytes.empty() && is_digit(value.bytes.back());
  }
  return value.is_number() && value.tag != Tag::boolean && std::isfinite(value.real);
}

}  // namespace lockstep::inline value
