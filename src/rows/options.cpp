#include "rows/options.h"

#include <algorithm>

#include "base/quantities.h"
#include "base/text.h"
#include "sql/dialect.h"
#include "value/tolerance.h"

namespace lockstep::inline rows {

std::string_view to_string(Strategy strategy) {
  if (strategy == Strategy::automatic) {
    return "auto";
  }
  return strategy == Strategy::stream ? "stream" : "pushdown";
}

Strategy parse_strategy(std::string_view name) {
  for (const Strategy strategy : {Strategy::automatic, Strategy::stream, Strategy::pushdown}) {
    if (name == to_string(strategy)) {
      return strategy;
    }
  }
  throw make_error("INVALID_OPTION", "'{}' is not one of auto, stream, pushdown", name);
}

bool parse_duplicate_keys(std::string_view name) {
  if (name != "refuse" && name != "report") {
    throw make_error("INVALID_OPTION", "'{}' is neither refuse nor report", name);
  }
  return name == "report";
}

bool is_allowed(std::string_view allowance, uint64_t differences, uint64_t rows) {
  const bool is_share = allowance.ends_with('%');
  std::optional<Decimal> most =
      Decimal::parse(trim(allowance.substr(0, allowance.size() - (is_share ? 1 : 0))));
  if (!most || most->negative || !is_moderate(*most) ||
      (is_share ? compare_magnitudes(*most, *Decimal::parse("100")) > 0 : !most->is_whole())) {
    throw make_error("INVALID_OPTION", "'{}' is neither a count nor a percentage such as 0.5%",
                     allowance);
  }
  if (is_share) {
    most = multiply(*most, *Decimal::parse(fmt::format("{}e-2", rows)));
  }
  return compare_magnitudes(*Decimal::parse(std::to_string(differences)), *most) <= 0;
}

Relation CompareOptions::relation(Side side) const {
  Relation own = relations[side];
  for (const auto& [name, field] : fields) {
    if (!field.expressions[side].empty()) {
      own.expressions.push_back({side == target_side && !field.target.empty() ? field.target : name,
                                 field.expressions[side],
                                 fields_are_optional || field.is_optional});
    }
  }
  return own;
}

ValueSettings FieldOptions::over(const ValueSettings& table) const {
  return {
      .trim_strings = trim_strings.value_or(table.trim_strings),
      .empty_is_null = empty_is_null.value_or(table.empty_is_null),
      .zero_date_is_null = zero_date_is_null.value_or(table.zero_date_is_null),
      .numeric_scale = numeric_scale ? numeric_scale : table.numeric_scale,
      .timestamp_precision = timestamp_precision ? timestamp_precision : table.timestamp_precision,
      .round_timestamps = round_timestamps.value_or(table.round_timestamps),
      .ignore_case = ignore_case.value_or(table.ignore_case),
  };
}

std::string both_conditions(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second
                                         : parenthesized(first) + " AND " + parenthesized(second);
}

void refuse_excluded_key(const std::string& column) {
  throw make_error("KEY_EXCLUDED_FROM_HASH",
                   "the key column '{}' cannot be excluded, or values swapped between two keys "
                   "would pass; include it, or choose another key",
                   column);
}

void validate_key_field(const std::string& column, const FieldOptions& field,
                        const CompareOptions& options) {
  if (field.exclude) {
    refuse_excluded_key(column);
  }
  if (field.sensitive) {
    throw make_error("SENSITIVE_KEY",
                     "the key column '{}' cannot be sensitive, since differences are reported "
                     "by key; choose another key",
                     column);
  }
  if (field.ignore_case.value_or(false) && !options.fields_are_optional && !field.is_optional) {
    throw make_error("KEY_IDENTITY_IS_STRICT",
                     "the key column '{}' matches exactly; fold its case in an expression", column);
  }
  if (!field.tolerance.empty() && !options.fields_are_optional && !field.is_optional) {
    throw make_error("KEY_IDENTITY_IS_STRICT",
                     "the key column '{}' matches exactly and takes no tolerance", column);
  }
}

void validate(const CompareOptions& options) {
  for (const std::string& zone : options.timezones) {
    TimeZone::named(zone);
  }
  for (const auto& [name, field] : options.fields) {
    if (!field.tolerance.empty()) {
      [[maybe_unused]] const Tolerance readable(field.tolerance);
    }
    if (field.sensitive && equal_ignoring_case(name, options.watermark)) {
      throw make_error("WATERMARK_INVALID",
                       "'{}' cannot be both sensitive and the watermark, whose value is kept",
                       name);
    }
    if (std::ranges::find(options.key, name) != options.key.end()) {
      validate_key_field(name, field, options);
    }
  }
  if (!options.float_tolerance.empty()) {
    [[maybe_unused]] const Tolerance readable(options.float_tolerance);
  }
  if (!options.allowed_mismatches.empty()) {
    is_allowed(options.allowed_mismatches, 0, 0);
  }
  if (!options.watermark_overlap.empty()) {
    parse_duration(options.watermark_overlap);
  }
}

}  // namespace lockstep::inline rows
