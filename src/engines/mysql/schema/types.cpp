#include "engines/mysql/schema/types.h"

#include <cmath>
#include <map>

#include "base/text.h"
#include "schema/ddl/names.h"

namespace lockstep::schema::mysql {
namespace {

using Family = Capacity::Family;

int integer_bits(const std::string& name) {
  static const std::map<std::string, int> bits{
      {"tinyint", 8}, {"smallint", 16}, {"mediumint", 24}, {"int", 32}, {"bigint", 64}};
  return bits.contains(name) ? bits.at(name) : 0;
}

Capacity string_capacity(const TypeName& type, const std::string& collation) {
  Capacity capacity{.family = collation.empty() ? Family::binary : Family::text};
  if (type.is({"enum"})) {
    capacity = Capacity::enumeration(type.arguments);
  } else if (type.is({"char", "varchar", "binary", "varbinary"})) {
    (collation.empty() ? capacity.bytes : capacity.characters) = type.number(0, 1);
  } else {
    const int bits = type.name.starts_with("tiny")     ? 8
                     : type.name.starts_with("medium") ? 24
                     : type.name.starts_with("long")   ? 32
                                                       : 16;
    capacity.bytes = std::exp2(bits) - 1;
  }
  const std::string charset = collation.substr(0, collation.find('_'));
  if (charset != "utf8mb4" && !charset.starts_with("utf16") && charset != "utf32") {
    capacity.repertoire = charset;
  }
  return capacity;
}

Capacity number_capacity(const TypeName& type) {
  const bool is_signed = !contains(type.suffix, "unsigned");
  if (const int bits = integer_bits(type.name)) {
    return Capacity::integer(bits, is_signed);
  }
  Capacity capacity =
      type.arguments.size() == 2
          ? Capacity::decimal(type.number(0, 0), type.number(1, 0))
          : Capacity{.family = Family::approximate, .digits = type.is({"float"}) ? 24.0L : 53.0L};
  capacity.least = is_signed ? capacity.least : 0;
  return capacity;
}

}  // namespace

Capacity capacity_of(const Object& column) {
  const TypeName type(column.spec[kType]);
  if (integer_bits(type.name) > 0 || type.is({"decimal", "float", "double"})) {
    return number_capacity(type);
  }
  if (type.is({"bit"})) {
    return Capacity::integer(static_cast<int>(type.number(0, 1)), false);
  }
  if (type.is({"year"})) {
    return {.family = Family::exact, .least = 1901, .most = 2155, .digits = 0};
  }
  if (type.is({"date", "datetime"})) {
    return {.family = type.is({"date"}) ? Family::date : Family::timestamp,
            .least = 0,
            .most = 9999,
            .digits = type.number(0, 0)};
  }
  if (type.is({"timestamp"})) {
    return {.family = Family::timestamp,
            .least = 1970,
            .most = 2038,
            .digits = type.number(0, 0),
            .zoned = true};
  }
  if (type.is({"time"})) {
    return {.family = Family::time, .least = -839, .most = 839, .digits = type.number(0, 0)};
  }
  if (type.is({"json", "uuid"})) {
    return {.family = type.is({"json"}) ? Family::json : Family::uuid};
  }
  if (type.is({"set"})) {
    return {.family = Family::text,
            .characters = static_cast<long double>(column.spec[kType].size()),
            .labels = type.arguments};
  }
  if (column.spec.has(ddl::kCollation) || type.name.ends_with("blob") ||
      type.name.ends_with("binary")) {
    return string_capacity(type, column.spec[ddl::kCollation]);
  }
  return {.name = column.spec[kType]};
}

std::string canonical_type(const std::string& type) {
  const TypeName parsed(type);
  const bool has_width = integer_bits(parsed.name) > 0 || parsed.is({"year"});
  return has_width && !contains(parsed.suffix, "zerofill")
             ? std::string(trim(parsed.name + ' ' + parsed.suffix))
             : type;
}

}  // namespace lockstep::schema::mysql
