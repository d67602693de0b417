#include "value/reading.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "value/decimal.h"
#include "value/temporal.h"

namespace lockstep::inline value {
namespace {

template <typename Number>
bool read_whole(std::string_view text, Number& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size();
}

bool is_any_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return equal_ignoring_case(text, word); });
}

std::optional<Value> read_word(std::string_view text, Kind kind) {
  if (kind == Kind::boolean && is_any_of(text, {"t", "true", "f", "false"})) {
    return Value::of_boolean(is_any_of(text, {"t", "true"}));
  }
  if (is_any_of(text, {"nan"})) {
    return Value::of_bytes(Tag::decimal, "NaN");
  }
  if (is_any_of(text, {"inf", "infinity", "+infinity", "-inf", "-infinity"})) {
    return Value::of_bytes(Tag::decimal, text.starts_with('-') ? "-Infinity" : "Infinity");
  }
  return std::nullopt;
}

}  // namespace

std::optional<Value> read_number(std::string_view text, Kind kind) {
  if (text.empty() || (!is_digit(text.back()) && text.back() != '.')) {
    return read_word(text, kind);
  }
  if (float single = 0; kind == Kind::float32 && read_whole(text, single)) {
    return Value::of_float(single);
  }
  if (double real = 0; kind == Kind::float64 && read_whole(text, real)) {
    return Value::of_double(real);
  }
  if (int64_t integer = 0; read_whole(text, integer)) {
    return Value::of_integer(integer);
  }
  return Value::of_bytes(Tag::decimal, text);
}

bool spells_quantity(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  const bool has_leading_zero = text.size() > 1 && text[0] == '0' && is_digit(text[1]);
  const bool has_bare_exponent = text.find_first_of("eE") != std::string_view::npos &&
                                 text.find_first_of(".+-") == std::string_view::npos;
  return !text.empty() && (is_digit(text[0]) || text[0] == '.') && !has_leading_zero &&
         !has_bare_exponent && Decimal::parse(text);
}

std::optional<Value> read_moment_or_time(std::string_view text) {
  const std::optional<Value> moment = read_moment(text);
  return moment ? moment : read_time(text);
}

std::optional<Value> read_uuid(std::string_view text, std::string& storage) {
  if (text.starts_with('{') && text.ends_with('}')) {
    text = text.substr(1, text.size() - 2);
  }
  const bool hyphens = text.size() == 36;
  if (!hyphens && text.size() != 32) {
    return std::nullopt;
  }
  storage.clear();
  for (size_t at = 0; at < text.size(); at += 2) {
    if (hyphens && (at == 8 || at == 13 || at == 18 || at == 23)) {
      if (text[at] != '-') {
        return std::nullopt;
      }
      ++at;
    }
    unsigned char byte = 0;
    if (std::from_chars(&text[at], &text[at] + 2, byte, 16).ptr != &text[at] + 2) {
      return std::nullopt;
    }
    storage += static_cast<char>(byte);
  }
  return Value::of_bytes(Tag::uuid, storage);
}

std::optional<std::string> read_bare_hex(std::string_view text) {
  return from_hex(text.substr(text.starts_with("0x") ? 2 : 0));
}

std::optional<Value> bits_as_number(std::string_view bits, std::string& storage) {
  uint64_t number = 0;
  if (std::from_chars(bits.data(), bits.data() + bits.size(), number, 2).ec != std::errc()) {
    return std::nullopt;
  }
  storage = std::to_string(number);
  return Value::of_bytes(Tag::decimal, storage);
}

Value bits_as_binary(std::string_view bits, std::string& storage) {
  storage.assign((bits.size() + 7) / 8, '\0');
  for (size_t i = 0; i < bits.size(); ++i) {
    char& byte = storage[storage.size() - 1 - i / 8];
    byte = static_cast<char>(byte | (bits[bits.size() - 1 - i] == '1' ? 1 << (i % 8) : 0));
  }
  return Value::of_bytes(Tag::binary, storage);
}

std::string_view shorten_irregular_date(std::string_view text) {
  constexpr std::string_view kShape = "0000-00-00 00:00:00.000000";
  const auto fits = [](char c, char shape) { return shape == '0' ? is_digit(c) : c == shape; };
  if (text.size() < 19 || !std::ranges::equal(text, kShape.substr(0, text.size()), fits)) {
    return text;
  }
  if (text.size() > 19) {
    text = trim_end(trim_end(text, '0'), '.');
  }
  return text.ends_with(" 00:00:00") ? text.substr(0, kZeroDate.size()) : text;
}

}  // namespace lockstep::inline value
