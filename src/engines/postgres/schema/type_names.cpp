#include "engines/postgres/schema/type_names.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <map>

#include "base/text.h"
#include "engines/postgres/schema/names.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

constexpr int64_t kUnlimited = std::numeric_limits<int32_t>::max();

std::string short_name(const std::string& name) {
  static const std::map<std::string, std::string> names{
      {"character varying", "varchar"},
      {"character", "char"},
      {"bpchar", "char"},
      {"bit varying", "varbit"},
      {"\"bit\"", "bit"},
      {"timestamp without time zone", "timestamp"},
      {"timestamp with time zone", "timestamptz"},
      {"time without time zone", "time"},
      {"time with time zone", "timetz"},
  };
  const auto found = names.find(name);
  return found == names.end() ? name : found->second;
}

bool is_float(const TypeName& type) {
  return type.base == "real" || type.base == "double precision";
}

bool is_moment(const TypeName& type) {
  return type.base == "date" || type.base.starts_with("timestamp");
}

bool is_clock(const TypeName& type) { return type.base == "time" || type.base == "timetz"; }

int64_t modifier_at(const TypeName& type, size_t at, int64_t absent) {
  const std::vector<std::string> parts = split_list(type.modifier);
  return at < parts.size() ? parse_integer(parts[at]).value_or(absent) : absent;
}

// How many digits a number type holds after the point, and before it.
int64_t scale_of(const TypeName& type) {
  return type.is_integer() ? 0 : modifier_at(type, 1, type.modifier.empty() ? kUnlimited : 0);
}

int64_t magnitude_of(const TypeName& type) {
  static const std::map<std::string, int64_t> digits{
      {"smallint", 5}, {"integer", 10}, {"bigint", 19}, {"real", 38}, {"double precision", 308}};
  if (const auto found = digits.find(type.base); found != digits.end()) {
    return found->second;
  }
  return type.modifier.empty() ? kUnlimited : modifier_at(type, 0, 0) - scale_of(type);
}

int64_t fraction_of(const TypeName& type) {
  return type.base == "date" ? -1 : modifier_at(type, 0, 6);
}

bool is_temporal(const TypeName& type) {
  return is_moment(type) || is_clock(type) || type.base.starts_with("interval");
}

// Whether the type reads several texts as one value, as '007' and '7'.
bool merges_spellings(const TypeName& type) {
  return type.is_number() || is_temporal(type) || type.base == "boolean" || type.base == "jsonb" ||
         type.base == "money" || type.base == "name" || type.base == "\"char\"";
}

// Whether values are rounded or cut without an error.
bool loses_precision(const TypeName& from, const TypeName& to) {
  if (from.is_number() && is_float(to)) {
    return from.base != "real" &&
           magnitude_of(from) + scale_of(from) > (to.base == "real" ? 6 : 15);
  }
  if (from.is_number() && to.is_number()) {
    return scale_of(to) < scale_of(from);
  }
  if (from.is_number() && (to.base == "boolean" || to.base == "money")) {
    return to.base == "boolean" || scale_of(from) > 2;
  }
  if (from.is_string() || from.base == "json") {
    return merges_spellings(to) || (to.base == "char" && from.base != "char");
  }
  return is_temporal(from) && is_temporal(to) &&
         (fraction_of(to) < fraction_of(from) || (is_moment(from) && is_clock(to)) ||
          (from.base.ends_with("tz") && !to.base.ends_with("tz")) ||
          (to.base.starts_with("interval ") && to.base != from.base));
}

bool always_fits(const TypeName& from, const TypeName& to) {
  if (to.is_string()) {
    return modifier_at(to, 0, kUnlimited) >=
           (from.is_string() ? modifier_at(from, 0, kUnlimited) : kUnlimited);
  }
  if (from.is_number() && to.is_number()) {
    return magnitude_of(to) >= magnitude_of(from);
  }
  return (is_moment(from) && is_moment(to)) || (from.base == "jsonb" && to.base == "json") ||
         (from.base == to.base && (is_temporal(to) || from.modifier == to.modifier));
}

// Whether PostgreSQL changes only its catalog.
bool is_relabelling(const TypeName& from, const TypeName& to) {
  if (from.is_array || to.is_array) {
    return from.is_array == to.is_array && from.base == to.base && from.modifier == to.modifier;
  }
  if (!always_fits(from, to) || loses_precision(from, to)) {
    return false;
  }
  if (from.is_string() && to.is_string()) {
    return (from.base != "char" && to.base != "char") ||
           (from.base == to.base && from.modifier == to.modifier);
  }
  return from.base == to.base &&
         (from.base != "numeric" || to.modifier.empty() || scale_of(from) == scale_of(to));
}

bool converts_on_assignment(const TypeName& from, const TypeName& to) {
  // That cast keeps only 6 or 15 digits, and a float's text has them all.
  if (is_float(from) && to.base == "numeric") {
    return false;
  }
  if (to.is_string() && !to.is_array) {
    return true;
  }
  return from.is_array == to.is_array &&
         (from.base == to.base || to.is_string() || (from.is_number() && to.is_number()) ||
          (is_moment(from) && is_moment(to)) || (is_clock(from) && is_clock(to)) ||
          (from.base.starts_with("timestamp") && to.base == "time"));
}

TypeName without_domains(TypeName type, const Snapshot& state) {
  // The bound is for damaged snapshots.
  for (int depth = 0; depth < 100; ++depth) {
    const Object* domain = state.find(make_id(kDomain, for_display(type.base)));
    if (domain == nullptr) {
      break;
    }
    const bool is_array = type.is_array;
    type = parse_type(domain->spec[kType]);
    type.is_array = type.is_array || is_array;
  }
  return type;
}

// A cast to a type with a length cuts values short; the assignment that follows it checks them.
std::string unlimited_name(const TypeName& type) {
  if (type.base == "char" || type.base == "bit") {
    return type.base == "char" ? "bpchar" : "varbit";
  }
  return type.base;
}

std::string cast(std::string_view column, const TypeName& from, const TypeName& to) {
  const std::string name = unlimited_name(to);
  if (to.is_array && !from.is_array && (from.base == to.base || !from.is_string())) {
    return fmt::format("CASE WHEN {0} IS NOT NULL THEN ARRAY[{0}::text::{1}] END", column, name);
  }
  if (!from.is_array && !to.is_array &&
      ((from.base == "boolean" && to.is_number()) || (from.is_number() && to.base == "boolean"))) {
    return fmt::format("{}{}", column, to.is_number() ? "::integer" : " <> 0");
  }
  // The text of money has its currency's sign.
  const std::string_view way = from.base == "money" && !from.is_array && to.is_number()
                                   ? "::numeric"
                               : from.is_string() && !from.is_array ? ""
                                                                    : "::text";
  return fmt::format("{}{}::{}{}", column, way, name, to.is_array ? "[]" : "");
}

}  // namespace

bool TypeName::is_integer() const {
  return base == "smallint" || base == "integer" || base == "bigint";
}

bool TypeName::is_number() const { return is_integer() || is_float(*this) || base == "numeric"; }

bool TypeName::is_string() const { return base == "text" || base == "varchar" || base == "char"; }

TypeName parse_type(std::string_view type) {
  TypeName parsed;
  bool in_modifier = false;
  for (const Token& token : tokenize(type)) {
    if (token.is("(") || token.is(")")) {
      in_modifier = token.is("(");
    } else if (in_modifier) {
      parsed.modifier += token.text;
    } else if (nesting_of(token) != 0) {
      parsed.is_array = true;
    } else {
      const bool is_joined = parsed.base.empty() || parsed.base.ends_with('.') || token.is(".");
      parsed.base.append(is_joined ? "" : " ").append(token.text);
    }
  }
  parsed.base = short_name(parsed.base);
  return parsed;
}

std::string canonical_type(std::string_view type) {
  const TypeName parsed = parse_type(type);
  const std::string brackets = parsed.is_array ? "[]" : "";
  if (parsed.modifier.empty()) {
    // A bare char would mean char(1).
    return (parsed.base == "char" ? "bpchar" : parsed.base) + brackets;
  }
  return parsed.base + '(' + parsed.modifier + ')' + brackets;
}

bool rounds_values(std::string_view from, const Snapshot& source, std::string_view to,
                   const Snapshot& target) {
  return loses_precision(without_domains(parse_type(from), source),
                         without_domains(parse_type(to), target));
}

Conversion convert(std::string_view column, std::string_view from, std::string_view to,
                   const Snapshot& target, bool redefined) {
  const TypeName written = parse_type(to);
  const TypeName after = without_domains(written, target);
  const TypeName before = redefined ? parse_type(from) : without_domains(parse_type(from), target);
  const bool is_replaced = redefined && contains(after.base, ".");
  const bool is_checked = written.base != after.base && (redefined || from != to);

  Conversion conversion;
  if (is_replaced || !converts_on_assignment(before, after)) {
    conversion.expression = cast(column, before, after);
  }
  if (is_replaced || is_checked || !is_relabelling(before, after)) {
    conversion.hazards = {Hazard::table_rewrite, Hazard::long_lock};
  }
  if (is_replaced || is_checked || !always_fits(before, after)) {
    conversion.hazards.insert(Hazard::may_fail);
  }
  if (before.is_string() && after.base == "varchar" && !before.is_array && !after.is_array &&
      !always_fits(before, after)) {
    conversion.check = fmt::format("length({}) <= {}", column, after.modifier);
    conversion.fault = "value too long";
  }
  if (loses_precision(before, after)) {
    conversion.hazards.insert(Hazard::data_loss);
  } else if (is_moment(before) && before.base != after.base && after.base == "timestamptz" &&
             before.is_array == after.is_array) {
    conversion.check = fmt::format("{0}::timestamptz{1}::{2}{1} = {0}::{2}{1}", column,
                                   before.is_array ? "[]" : "", before.base);
    conversion.fault = "time skipped by the session's time zone";
    conversion.hazards.insert(Hazard::may_fail);
  }
  return conversion;
}

}  // namespace lockstep::schema::postgres
