#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::inline value {

// An exact number of any width: 0.`digits` times ten to the power of `point`.
struct Decimal {
  bool negative = false;
  std::string digits;  // No leading zero, and so empty for zero. Trailing zeros are as written.
  int64_t point = 0;

  // Reads "-12.50", ".5", "+1e-7". On false the content is unspecified. Reuses its memory.
  bool read(std::string_view text);
  static std::optional<Decimal> parse(std::string_view text);

  // Plain notation, or scientific where that would need hundreds of zeros. Replaces `out`.
  void write(std::string& out) const;

  int64_t scale() const { return static_cast<int64_t>(digits.size()) - point; }
  bool is_whole() const;
  void drop_trailing_zeros();

  // Half away from zero, to `places` digits after the point.
  void round(int places);
};

// Whether it is written in plain notation. The arithmetic below takes only such numbers.
bool is_moderate(const Decimal& number);

Decimal subtract(const Decimal& left, const Decimal& right);
Decimal multiply(const Decimal& left, const Decimal& right);

// Negative, zero or positive, as |left| is to |right|.
int compare_magnitudes(const Decimal& left, const Decimal& right);

}  // namespace lockstep::inline value
