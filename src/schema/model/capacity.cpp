#include "schema/model/capacity.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/utf8.h"
#include "schema/ddl/cursor.h"

namespace lockstep::schema {
namespace {

using Family = Capacity::Family;

constexpr const char* kOtherKind = "it holds another kind of value";
constexpr long double kUuidCharacters = 36;
constexpr long double kLongestRendering = 42;   // Of a float, a date or a time.
constexpr long double kLargestValue = 1 << 30;  // No engine here sends more.

std::string in_range(const Capacity& from, const Capacity& to, std::string_view unit) {
  return from.least < to.least || from.most > to.most
             ? fmt::format("it has a smaller range{}", unit)
             : "";
}

std::string as_number(const Capacity& from, const Capacity& to) {
  if (from.family != Family::exact && from.family != Family::approximate) {
    return kOtherKind;
  }
  if (from.family == to.family) {
    const std::string range = in_range(from, to, "");
    return !range.empty() || from.digits <= to.digits ? range : "it rounds to fewer digits";
  }
  const bool fits = to.family == Family::approximate && from.digits == 0 &&
                    std::max(from.most, -from.least) <= std::exp2(to.digits);
  return fits ? "" : "it cannot hold every value exactly";
}

long double characters_of(const Capacity& type) {
  switch (type.family) {
    case Family::exact:
      return std::ceil(std::log10(std::max(type.most, -type.least) + 1)) +
             (type.least < 0 ? 1 : 0) + (type.digits > 0 ? type.digits + 1 : 0);
    case Family::uuid:
      return kUuidCharacters;
    case Family::approximate:
    case Family::date:
    case Family::timestamp:
    case Family::time:
      return kLongestRendering;
    default:
      return std::min(type.characters, type.bytes);
  }
}

long double bytes_of(const Capacity& type) {
  const int width = type.family == Family::text && type.repertoire != "ascii" ? 4 : 1;
  return std::min({type.bytes, characters_of(type) * width, kLargestValue});
}

std::string as_label(const Capacity& from, const Capacity& to) {
  if (from.labels.empty()) {
    return "it takes only its listed values";
  }
  std::vector<std::string> lacking = from.labels;
  std::erase_if(lacking,
                [&](const std::string& label) { return std::ranges::count(to.labels, label) > 0; });
  return lacking.empty() ? "" : "it lacks the values " + join(lacking, ", ");
}

std::string as_text(const Capacity& from, const Capacity& to) {
  if (!to.labels.empty()) {
    return as_label(from, to);
  }
  if (from.family == Family::binary && to.family == Family::text) {
    return "not all bytes are text";
  }
  if (std::min(characters_of(from), kLargestValue) > to.characters) {
    return fmt::format("it holds at most {:.0f} characters", to.characters);
  }
  if (bytes_of(from) > to.bytes) {
    return fmt::format("it holds at most {:.0f} bytes", to.bytes);
  }
  const bool is_covered = to.repertoire.empty() || from.repertoire == to.repertoire ||
                          from.repertoire == "ascii" ||
                          (from.family != Family::text && from.family != Family::json);
  return is_covered ? "" : "it holds only the characters of " + to.repertoire;
}

std::string as_moment(const Capacity& from, const Capacity& to) {
  if (from.family == Family::timestamp && to.family == Family::date) {
    return "it has no time of day";
  }
  if (from.family != to.family && (from.family != Family::date || to.family != Family::timestamp)) {
    return kOtherKind;
  }
  std::vector<std::string> losses{
      from.family != Family::date && from.digits > to.digits
          ? fmt::format("it keeps {:.0f} decimals of a second", to.digits)
          : "",
      in_range(from, to, to.family == Family::time ? " of hours" : " of years"),
      from.zoned && !to.zoned ? "it has no time zone" : ""};
  std::erase(losses, "");
  return join(losses, ", ");
}

}  // namespace

Capacity Capacity::integer(int bits, bool is_signed) {
  const long double count = std::exp2(static_cast<long double>(is_signed ? bits - 1 : bits));
  return {.family = Family::exact, .least = is_signed ? -count : 0, .most = count - 1, .digits = 0};
}

Capacity Capacity::decimal(long double precision, long double scale) {
  const long double most = std::pow(10.0L, precision - scale) - std::pow(10.0L, -scale);
  return {.family = Family::exact, .least = -most, .most = most, .digits = scale};
}

Capacity Capacity::enumeration(std::vector<std::string> labels) {
  Capacity type{.family = Family::text, .characters = 0, .labels = std::move(labels)};
  for (const std::string& label : type.labels) {
    type.characters = std::max<long double>(type.characters, count_code_points(label));
  }
  return type;
}

std::string narrowing(const Capacity& from, const Capacity& to) {
  switch (to.family) {
    case Family::exact:
    case Family::approximate:
      return as_number(from, to);
    case Family::text:
    case Family::binary:
      return as_text(from, to);
    case Family::date:
    case Family::timestamp:
    case Family::time:
      return as_moment(from, to);
    default:
      return from.family == to.family && from.name == to.name ? "" : kOtherKind;
  }
}

TypeName::TypeName(std::string_view type) {
  const Tokens tokens =
      tokenize(type, {.string_quotes = "'\"", .name_quotes = "`", .escaping_quotes = "'\""});
  ddl::Cursor cursor(tokens);
  name = to_lower(cursor.take_value());
  suffix = text_of(cursor.take_until({"("}));
  arguments = ddl::names_in(cursor.take_inside());
  suffix = to_lower(trim(suffix + ' ' + std::string(text_of(cursor.rest()))));
}

long double TypeName::number(size_t index, long double otherwise) const {
  const auto value = index < arguments.size() ? parse_integer(arguments[index]) : std::nullopt;
  return value ? static_cast<long double>(*value) : otherwise;
}

bool TypeName::is(std::initializer_list<std::string_view> names) const {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace lockstep::schema
