#include "engines/mysql/log/logged_keys.h"

#include <mysql.h>

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "engines/mysql/log/event_reader.h"
#include "value/packing.h"
#include "value/temporal.h"

namespace lockstep::mysql {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

Value logged_integer(std::string_view bytes, bool is_unsigned, std::string& storage) {
  const uint64_t bits = EventReader(bytes).little(bytes.size());
  const size_t spare = is_unsigned ? 0 : 64 - 8 * bytes.size();
  const int64_t number = static_cast<int64_t>(bits << spare) >> spare;
  return is_unsigned && number < 0 ? Value::of_bytes(Tag::decimal, storage = std::to_string(bits))
                                   : Value::of_integer(number);
}

// Groups of nine digits, big-endian, outwards from the point. The first bit is set unless the
// number is negative, and then all bits are inverted.
Value logged_decimal(std::string_view bytes, const LoggedType& type, std::string& storage) {
  std::string plain(bytes);
  const bool is_negative = !plain.empty() && (plain[0] & 0x80) == 0;
  for (size_t i = 0; i < plain.size(); ++i) {
    plain[i] = static_cast<char>(plain[i] ^ (is_negative ? 0xFF : 0) ^ (i == 0 ? 0x80 : 0));
  }
  EventReader groups(plain);
  const auto digits = [&](size_t count) {
    return count == 0 ? "" : fmt::format("{:0{}}", groups.big(decimal_bytes(count)), count);
  };
  const size_t before_point = type.size - type.scale;
  std::string whole = '0' + digits(before_point % 9);
  for (size_t group = 0; group < before_point / 9; ++group) {
    whole += digits(9);
  }
  whole.erase(0, std::min(whole.find_first_not_of('0'), whole.size() - 1));
  storage = (is_negative ? "-" : "") + whole + (type.scale > 0 ? "." : "");
  for (size_t left = type.scale; left > 0; left -= std::min<size_t>(left, 9)) {
    storage += digits(std::min<size_t>(left, 9));
  }
  return Value::of_bytes(Tag::decimal, storage);
}

// Each byte after the seconds holds two digits.
int64_t logged_microseconds(EventReader& rest) {
  const size_t size = rest.rest().size();
  return static_cast<int64_t>(rest.big(size) * (size == 1 ? 10'000 : size == 2 ? 100 : 1));
}

std::optional<Value> logged_moment(Tag tag, const CivilDate& date, int64_t microseconds) {
  if (!is_valid(date) || date.year == 0) {
    return std::nullopt;
  }
  return Value::of_microseconds(tag, midnight_of(date) * 1'000'000 + microseconds);
}

// From the top: a sign, 17 bits of year * 13 + month, and 5, 5, 6 and 6 of the rest.
std::optional<Value> logged_datetime(EventReader cell) {
  const auto bits = static_cast<int64_t>(cell.big(5));
  const int64_t months = bits >> 22 & 0x1FFFF;
  const int64_t seconds = ((bits >> 12 & 31) * 60 + (bits >> 6 & 63)) * 60 + (bits & 63);
  return logged_moment(
      Tag::timestamp,
      {months / 13, static_cast<int>(months % 13), static_cast<int>(bits >> 17 & 31)},
      seconds * 1'000'000 + logged_microseconds(cell));
}

// The log leaves out the zeros that fill a BINARY.
std::optional<Value> logged_string(std::string_view bytes, const LoggedType& type,
                                   KeyColumn::Text text, std::string& storage) {
  if (text == KeyColumn::Text::bytes) {
    storage = bytes;
    storage.resize(type.code == MYSQL_TYPE_STRING ? type.size : bytes.size());
    return Value::of_bytes(Tag::binary, storage);
  }
  const bool is_readable = is_valid_utf8(bytes) && (text == KeyColumn::Text::utf8 ||
                                                    count_code_points(bytes) == bytes.size());
  return is_readable ? std::optional(Value::of_text(bytes)) : std::nullopt;
}

std::optional<Value> logged_value(std::string_view bytes, const LoggedType& type,
                                  const KeyColumn& column, std::string& storage) {
  EventReader cell(bytes);
  switch (type.code) {
    case MYSQL_TYPE_TINY:
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
      return logged_integer(bytes, column.is_unsigned, storage);
    case MYSQL_TYPE_YEAR: {
      const auto years = static_cast<int64_t>(cell.little(1));
      return Value::of_integer(years == 0 ? 0 : 1900 + years);
    }
    case MYSQL_TYPE_NEWDECIMAL:
      return logged_decimal(bytes, type, storage);
    case MYSQL_TYPE_DATE: {
      const auto bits = static_cast<int>(cell.little(3));
      return logged_moment(Tag::date, {bits >> 9, bits >> 5 & 15, bits & 31}, 0);
    }
    case MYSQL_TYPE_DATETIME2:
      return logged_datetime(cell);
    case MYSQL_TYPE_TIMESTAMP2: {
      const auto seconds = static_cast<int64_t>(cell.big(4));
      const Value instant =
          Value::of_microseconds(Tag::instant, seconds * 1'000'000 + logged_microseconds(cell));
      return seconds == 0 ? std::nullopt : std::optional(instant);
    }
    case MYSQL_TYPE_VARCHAR:
    case MYSQL_TYPE_STRING:
    case MYSQL_TYPE_BLOB:
      return logged_string(bytes, type, column.text, storage);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<KeyColumn> key_column_of(size_t position, const std::string& type,
                                       const std::string& charset) {
  const std::string name = type.substr(0, type.find_first_of("( "));
  const bool is_string = is_among(name, {"char", "varchar", "binary", "varbinary"}) ||
                         name.ends_with("text") || name.ends_with("blob");
  const bool is_known =
      is_string || is_among(name, {"tinyint", "smallint", "mediumint", "int", "bigint", "decimal",
                                   "year", "date", "datetime", "timestamp"});
  if (!is_known || is_among(charset, {"ucs2", "utf16", "utf16le", "utf32", "swe7", "sjis"}) ||
      (name == "decimal" && contains(type, "zerofill"))) {
    return std::nullopt;
  }
  return KeyColumn{.position = position,
                   .is_unsigned = contains(type, " unsigned"),
                   .text = charset.empty()               ? KeyColumn::Text::bytes
                           : charset.starts_with("utf8") ? KeyColumn::Text::utf8
                                                         : KeyColumn::Text::superset_of_ascii};
}

std::string pack_logged_cell(const LoggedCell& cell, const LoggedType& type,
                             const KeyColumn& column) {
  std::string storage;
  const std::optional<Value> value = !cell.is_present ? std::nullopt
                                     : cell.is_null
                                         ? Value{}
                                         : logged_value(cell.bytes, type, column, storage);
  return value ? pack(std::array{*value}) : "";
}

}  // namespace lockstep::mysql
