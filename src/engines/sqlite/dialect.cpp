#include "engines/sqlite/dialect.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/utf8.h"
#include "value/decimal.h"

namespace lockstep::sqlite {
namespace {

// Multiplying and dividing by powers of two is exact.
std::string scaled_by_twos(double number) {
  constexpr int kLargestShift = 62;
  constexpr int kDigits = std::numeric_limits<double>::digits;
  int exponent = 0;
  const double significand = std::ldexp(std::frexp(number, &exponent), kDigits);
  std::string sql = fmt::format("({} * 1.0", static_cast<int64_t>(significand));
  exponent -= kDigits;
  for (int left = std::abs(exponent); left > 0; left -= kLargestShift) {
    sql += fmt::format(" {} {}", exponent > 0 ? '*' : '/',
                       int64_t{1} << std::min(left, kLargestShift));
  }
  return sql + ')';
}

// SQLite's reading of a decimal fraction can be off in the last bit. One division of two exact
// numbers never is.
std::string exact_real(double number) {
  constexpr int64_t kExactDigits = 15;
  if (!std::isfinite(number)) {
    return std::isnan(number) ? "'NaN'" : (number > 0 ? "9e999" : "-9e999");
  }
  const std::string text = to_text(Value::of_double(number));
  const Decimal decimal = *Decimal::parse(text);
  if (std::max({std::ssize(decimal.digits), decimal.point, decimal.scale()}) > kExactDigits) {
    return scaled_by_twos(number);
  }
  if (decimal.is_whole()) {
    return fmt::format("{}.0", static_cast<int64_t>(number));
  }
  return fmt::format("({}{} / 1{}.0)", decimal.negative ? "-" : "", decimal.digits,
                     std::string(decimal.scale(), '0'));
}

// A statement ends at a zero byte, the shell drops the CR of a CRLF, and a terminal obeys others.
std::string text_literal(std::string_view text) {
  if (!is_valid_utf8(text)) {
    return "(CAST(x'" + to_hex(text) + "' AS TEXT) || '')";
  }
  std::vector<std::string> pieces;
  size_t plain_from = 0;
  for (size_t at = 0; at < text.size();) {
    const CodePoint character = first_code_point(text.substr(at));
    if (is_invisible(character.value)) {
      pieces.push_back(enclose(text.substr(plain_from, at - plain_from), '\''));
      pieces.push_back(fmt::format("char({})", static_cast<unsigned>(character.value)));
      plain_from = at + character.size;
    }
    at += character.size;
  }
  pieces.push_back(enclose(text.substr(plain_from), '\''));
  return pieces.size() == 1 ? pieces[0] : '(' + join_operands(std::move(pieces), " || ") + ')';
}

class SqliteDialect : public Dialect {
 public:
  std::string literal(const Column& /*column*/, const Value& value) const override {
    switch (value.tag) {
      case Tag::boolean:
      case Tag::integer:
        return std::to_string(value.integer);
      case Tag::float32:
      case Tag::float64:
        return exact_real(value.real);
      case Tag::binary:
        return "x'" + to_hex(value.bytes) + "'";
      default:
        return text_literal(to_text(value));
    }
  }

  std::string exact_match(const Column& column,
                          const std::vector<std::string>& literals) const override {
    return fmt::format("{} COLLATE BINARY IN ({})", reference(column), join(literals, ", "));
  }

  bool nulls_first() const override { return true; }
};

}  // namespace

const Dialect& dialect() {
  static const SqliteDialect instance;
  return instance;
}

}  // namespace lockstep::sqlite
