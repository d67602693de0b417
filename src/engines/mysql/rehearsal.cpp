#include "engines/mysql/rehearsal.h"

#include <algorithm>
#include <charconv>

#include "base/text.h"
#include "base/utf8.h"
#include "engines/mysql/dialect.h"
#include "engines/mysql/labels.h"
#include "engines/mysql/types.h"
#include "source/stray_bytes.h"
#include "value/decimal.h"
#include "value/geometry.h"
#include "value/json.h"
#include "value/packing.h"
#include "value/reading.h"
#include "value/temporal.h"

namespace lockstep::mysql {
namespace {

using Definition = Rehearsal::Definition;
using Stored = std::optional<std::string>;

constexpr int64_t kLongestTime = 838 * 3600 + 59 * 60 + 59;

Stored packed_if(bool fits, const Value& value) {
  return fits ? Stored(pack({&value, 1})) : std::nullopt;
}

bool is_unsigned(const Column& column) { return contains(column.type.name, "unsigned"); }

int bits_of(const Definition& definition) {
  static const std::map<std::string, int> bits{
      {"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"bigint", 64}};
  const auto found = bits.find(definition.type);
  return found == bits.end() ? static_cast<int>(definition.precision) : found->second;
}

// YEAR takes 1 to 99 for years of this century and the last.
Stored store_integer(const Column& column, const Definition& definition, Value value) {
  const int bits = bits_of(definition);
  const bool is_signed = !is_unsigned(column) && definition.type != "bit";
  if (value.tag == Tag::decimal) {
    const auto number = Decimal::parse(value.bytes);
    return packed_if(!is_signed && bits == 64 && number && number->is_whole() &&
                         !number->negative &&
                         compare_magnitudes(*number, *Decimal::parse("18446744073709551615")) <= 0,
                     value);
  }
  if (value.tag != Tag::integer && value.tag != Tag::boolean) {
    return std::nullopt;
  }
  const int64_t number = value.integer;
  value.tag = Tag::integer;
  if (definition.type == "year") {
    return packed_if(number == 0 || (number >= 1901 && number <= 2155), value);
  }
  const int64_t high_bits = number >> std::min(bits - (is_signed ? 1 : 0), 63);
  return packed_if(high_bits == 0 || (is_signed && high_bits == -1), value);
}

// FLOAT(M,D) and DOUBLE(M,D) round as a decimal does.
Stored store_number(const Column& column, const Definition& definition, const Value& value) {
  const std::string text =
      value.tag == Tag::boolean ? std::to_string(value.integer) : to_text(value);
  std::optional<Decimal> number = value.is_number() ? Decimal::parse(text) : std::nullopt;
  if (!number || (number->negative && !number->digits.empty() && is_unsigned(column))) {
    return std::nullopt;
  }
  if (definition.scale) {
    number->round(static_cast<int>(*definition.scale));
    if (!number->digits.empty() && number->point > definition.precision - *definition.scale) {
      return std::nullopt;
    }
  }
  std::string rounded;
  number->write(rounded);
  if (column.type.kind == Kind::decimal) {
    return packed_if(true, Value::of_bytes(Tag::decimal, rounded));
  }
  const Value real = *read_number(rounded, column.type.kind);
  return packed_if(real.tag == Tag::float32 || real.tag == Tag::float64, real);
}

// The dialect writes text of 0 and 1 as bits, and a number or bytes as what they are.
Stored store_bits(const Definition& definition, const Value& value) {
  std::string bits;
  if (value.tag == Tag::text) {
    bits = value.bytes;
  } else if (value.tag == Tag::binary) {
    for (const char byte : value.bytes) {
      bits += fmt::format("{:08b}", static_cast<unsigned char>(byte));
    }
  } else if (value.tag == Tag::integer || value.tag == Tag::boolean) {
    bits = fmt::format("{:b}", value.integer);
  } else if (uint64_t number = 0;
             value.tag == Tag::decimal &&
             std::from_chars(value.bytes.begin(), value.bytes.end(), number).ptr ==
                 value.bytes.end()) {
    bits = fmt::format("{:b}", number);
  } else {
    return std::nullopt;
  }
  const auto width = static_cast<size_t>(definition.precision);
  bits.erase(0, bits.find_first_not_of('0'));
  return packed_if(bits.size() <= width && bits.find_first_not_of("01") == std::string::npos,
                   Value::of_text(fmt::format("{:0>{}}", bits, width)));
}

Stored store_bytes(const Definition& definition, const Value& value) {
  std::string bytes = value.tag == Tag::binary ? std::string(value.bytes) : to_text(value);
  const bool fits = std::ssize(bytes) <= definition.bytes;
  if (definition.type == "binary") {
    bytes.resize(static_cast<size_t>(definition.bytes));
  }
  return packed_if(fits, Value::of_bytes(Tag::binary, bytes));
}

bool has_exact_fraction(const Column& column, const Value& value) {
  return identical(with_precision(value, column.type.scale.value_or(0), false), value);
}

}  // namespace

Rehearsal::Rehearsal(Client& client, const TableName& table) : client_(client), table_(table) {
  for (const Client::TextRow& row : client.query(fmt::format(
           "SELECT COLUMN_NAME, DATA_TYPE, CHARACTER_SET_NAME, CHARACTER_MAXIMUM_LENGTH, "
           "CHARACTER_OCTET_LENGTH, NUMERIC_PRECISION, NUMERIC_SCALE, EXTRA FROM "
           "information_schema.COLUMNS WHERE TABLE_SCHEMA = {} AND TABLE_NAME = {}",
           quote_text(table.schema), quote_text(table.name)))) {
    definitions_[row[0]] = {.type = row[1],
                            .charset = row[2],
                            .characters = parse_integer(row[3]).value_or(0),
                            .bytes = parse_integer(row[4]).value_or(0),
                            .precision = parse_integer(row[5]).value_or(0),
                            .scale = parse_integer(row[6]),
                            .is_auto_increment = contains(row[7], "auto_increment")};
  }
  // From version 11.5, MariaDB's TIMESTAMP reaches 2106.
  const Client::TextRow server =
      client.query("SELECT @@global.sql_mode, FROM_UNIXTIME(4294967295)").at(0);
  server_mode_ = server[0];
  last_timestamp_ = client.is_mariadb() && !server[1].empty() ? UINT32_MAX : INT32_MAX;
}

StoredValues Rehearsal::operator()(const Column& column, std::span<const Value> values) const {
  StoredValues stored;
  for (const Value& value : values) {
    stored.push_back(store(column, value));
  }
  return stored;
}

Stored Rehearsal::store(const Column& column, const Value& value) const {
  const Definition& definition = definitions_.at(column.name);
  if (value.is_null()) {
    return packed_if(!definition.is_auto_increment, value);
  }
  switch (column.type.kind) {
    case Kind::boolean:
    case Kind::integer:
      return store_integer(column, definition, value);
    case Kind::decimal:
    case Kind::float32:
    case Kind::float64:
      return store_number(column, definition, value);
    case Kind::bits:
      return store_bits(definition, value);
    case Kind::text:
      return store_text(column, value);
    case Kind::binary:
      return store_bytes(definition, value);
    case Kind::uuid:
      return packed_if(value.tag == Tag::uuid, value);
    case Kind::json:
      return store_json(column, value);
    case Kind::date:
    case Kind::timestamp:
    case Kind::instant:
      return value.tag == Tag::text ? store_irregular_date(column, value.bytes)
                                    : store_moment(column, value);
    case Kind::time:
      return packed_if(value.tag == Tag::time && has_exact_fraction(column, value) &&
                           std::abs(value.integer) <= kLongestTime,
                       value);
    default:
      return store_other(column, value);
  }
}

Stored Rehearsal::store_text(const Column& column, const Value& value) const {
  const Definition& definition = definitions_.at(column.name);
  if (const auto hex = stray_hex(column, value)) {
    return packed_if(std::ssize(*hex) / 2 <= definition.bytes, value);
  }
  std::string text = value.tag == Tag::boolean ? std::to_string(value.integer) : to_text(value);
  if (definition.type == "enum" || definition.type == "set") {
    const std::optional<std::string> labels = stored_labels(column.type.name, text);
    return labels ? packed_if(true, Value::of_text(*labels)) : std::nullopt;
  }
  text = definition.type == "char" ? trim_end(text, ' ') : text;
  int64_t bytes = std::ssize(text);
  if (column.limited_text && count_code_points(text) != text.size()) {
    const auto converted =
        ask(fmt::format("CONVERT(CONVERT({0} USING {1}) USING utf8mb4), "
                        "LENGTH(CONVERT({0} USING {1}))",
                        quote_text(text), definition.charset));
    if (!converted || (*converted)[0] != text) {
      return std::nullopt;
    }
    bytes = *parse_integer((*converted)[1]);
  }
  return packed_if(bytes <= definition.bytes &&
                       std::cmp_less_equal(count_code_points(text), definition.characters),
                   Value::of_text(text));
}

Stored Rehearsal::store_moment(const Column& column, Value value) const {
  if (!value.is_moment() || value.is_endless()) {
    return std::nullopt;
  }
  const int64_t year = date_of(value.integer).year;
  if (column.type.kind == Kind::date) {
    value = {.tag = Tag::date, .integer = value.integer - seconds_into_day(value.integer)};
    return packed_if(year >= 1 && year <= 9999, value);
  }
  const bool is_instant = column.type.kind == Kind::instant;
  value.tag = is_instant ? Tag::instant : Tag::timestamp;
  const bool is_in_range = is_instant ? value.integer >= 1 && value.integer <= last_timestamp_
                                      : year >= 1 && year <= 9999;
  return packed_if(is_in_range && has_exact_fraction(column, value), value);
}

// A date that is no day is written only where the server's own mode would let the application write
// it. Any other text would be guessed at: '03/04/05' is some day to the server.
Stored Rehearsal::store_irregular_date(const Column& column, std::string_view text) const {
  const std::string_view day = text.substr(0, kZeroDate.size());
  const auto fits = [](char c, char shape) { return shape == '0' ? is_digit(c) : c == shape; };
  if (!std::ranges::equal(day, kZeroDate, fits) || day.substr(5, 2) > "12" ||
      day.substr(8) > "31" ||
      (text != day && (column.type.kind == Kind::date ||
                       !read_moment(fmt::format("2000-01-01{}", text.substr(day.size())))))) {
    return std::nullopt;
  }
  if (text == kZeroDate) {
    return packed_if(!contains(server_mode_, "NO_ZERO_DATE"), Value::of_text(text));
  }
  const bool is_allowed = contains(day, "-00") || day.starts_with("0000")
                              ? !contains(server_mode_, "NO_ZERO_IN_DATE")
                              : contains(server_mode_, "ALLOW_INVALID_DATES");
  return packed_if(is_allowed && column.type.kind != Kind::instant, Value::of_text(text));
}

// MariaDB keeps the text. MySQL keeps a long number only as a double.
Stored Rehearsal::store_json(const Column& column, const Value& value) const {
  const std::string text = to_text(value);
  if (!JsonCanonicalizer().read(text)) {
    return std::nullopt;
  }
  if (client_.is_mariadb()) {
    return store_text(column, value);
  }
  const auto cast = ask("CAST(" + quote_text(text) + " AS JSON)");
  return cast ? packed_if(true, Value::of_text((*cast)[0])) : std::nullopt;
}

// Geometry and vectors travel as their bytes in hex. MariaDB's INET4 and INET6 respell an address.
Stored Rehearsal::store_other(const Column& column, const Value& value) const {
  const std::string text = to_text(value);
  if (column.wire_type == as_hex) {
    const std::optional<std::string> bytes = from_hex(text);
    const bool is_geometry = column.type.syntax == Syntax::mysql_geometry;
    return packed_if(bytes && (!is_geometry || takes_geometry(column, *bytes)),
                     Value::of_text(to_upper(text)));
  }
  const auto cast =
      ask(fmt::format("CAST({} AS {})", quote_text(text), definitions_.at(column.name).type));
  return cast && !(*cast)[0].empty() ? packed_if(true, Value::of_text((*cast)[0])) : std::nullopt;
}

// The column may be of one shape, and in MySQL of one SRID. MySQL also knows the range of each.
bool Rehearsal::takes_geometry(const Column& column, const std::string& bytes) const {
  const std::optional<Geometry> geometry = read_mysql_geometry(bytes);
  if (!geometry || geometry->dimensions() != 2) {
    return false;
  }
  const std::string& type = definitions_.at(column.name).type;
  const Shape::Type shape = geometry->shape.type;
  const bool is_collection = type.ends_with("collection") && shape == Shape::collection;
  if (type != "geometry" && !equal_ignoring_case(type, shape_name(shape)) && !is_collection) {
    return false;
  }
  const std::string wkb = to_hex(bytes.substr(sizeof geometry->srid));
  const auto answer =
      ask(client_.is_mariadb()
              ? fmt::format("ST_GeomFromWKB(x'{}') IS NOT NULL", wkb)
              : fmt::format(
                    "ST_GeomFromWKB(x'{0}', {1}, 'axis-order=long-lat') IS NOT NULL AND NOT EXISTS "
                    "(SELECT 1 FROM information_schema.COLUMNS WHERE TABLE_SCHEMA = {2} AND "
                    "TABLE_NAME = {3} AND COLUMN_NAME = {4} AND SRS_ID <> {1})",
                    wkb, geometry->srid, quote_text(table_.schema), quote_text(table_.name),
                    quote_text(column.name)));
  return answer && (*answer)[0] == "1";
}

// Nothing if the server refuses the value.
std::optional<Client::TextRow> Rehearsal::ask(const std::string& select_list) const {
  try {
    return client_.query("SELECT " + select_list).at(0);
  } catch (const Error& error) {
    if (error.code() != "SQL_ERROR") {
      throw;
    }
    return std::nullopt;
  }
}

}  // namespace lockstep::mysql
