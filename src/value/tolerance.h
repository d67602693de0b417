#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "value/decimal.h"
#include "value/value.h"

namespace lockstep::inline value {

// How far a target's value may lie from the source's. The arithmetic is exact: 1.11 is within 0.01
// of 1.10, which doubles would deny.
class Tolerance {
 public:
  // "0.01", or "0.5%" of the source's value. For times the amount is in seconds. Throws
  // INVALID_OPTION.
  explicit Tolerance(std::string_view text);

  const std::string& text() const { return text_; }
  bool is_relative() const { return text_.ends_with('%'); }

  // Takes canonical values, and text as the number or time that it spells. NULL, NaN, infinity and
  // other text are never within a tolerance, nor is a time within a percentage.
  bool accepts(const Value& source, const Value& target) const;

 private:
  std::string text_;
  Decimal amount_;
};

// A canonical number, or a canonical time in seconds, exactly.
std::optional<Decimal> to_decimal(const Value& canonical);

}  // namespace lockstep::inline value
