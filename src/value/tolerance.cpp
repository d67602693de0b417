#include "value/tolerance.h"

#include "base/error.h"
#include "base/text.h"
#include "value/reading.h"

namespace lockstep::inline value {
namespace {

Value as_spelled(const Value& value) {
  if (value.tag != Tag::text) {
    return value;
  }
  return spells_quantity(value.bytes) ? Value::of_bytes(Tag::decimal, value.bytes)
                                      : read_moment_or_time(value.bytes).value_or(value);
}

}  // namespace

Tolerance::Tolerance(std::string_view text) : text_(trim(text)) {
  const std::string_view number = std::string_view(text_).substr(0, text_.rfind('%'));
  if (number.size() + (is_relative() ? 1 : 0) != text_.size() || !amount_.read(trim(number)) ||
      amount_.negative || !is_moderate(amount_)) {
    throw make_error("INVALID_OPTION", "'{}' is not a tolerance; write it like 0.01 or 0.5%", text);
  }
  amount_.point -= is_relative() ? 2 : 0;
}

bool Tolerance::accepts(const Value& source, const Value& target) const {
  const Value left = as_spelled(source);
  const Value right = as_spelled(target);
  const auto from = to_decimal(left);
  const auto to = to_decimal(right);
  return from && to && left.is_number() == right.is_number() &&
         left.is_moment() == right.is_moment() && (left.is_number() || !is_relative()) &&
         compare_magnitudes(subtract(*from, *to),
                            is_relative() ? multiply(amount_, *from) : amount_) <= 0;
}

std::optional<Decimal> to_decimal(const Value& canonical) {
  if (is_finite_number(canonical)) {
    auto number = Decimal::parse(to_text(canonical));
    return number && is_moderate(*number) ? number : std::nullopt;
  }
  if (canonical.tag < Tag::date || canonical.is_endless()) {
    return std::nullopt;
  }
  return subtract(*Decimal::parse(std::to_string(canonical.integer)),
                  *Decimal::parse(fmt::format("-{}e-12", canonical.picoseconds)));
}

}  // namespace lockstep::inline value
