#include "rows/explain/causes.h"

#include <algorithm>

#include "base/quantities.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

constexpr size_t kMostCausesPerColumn = 8;
constexpr size_t kLongestExample = 1000;

std::optional<std::string> example_text(const Value& value) {
  Value start = value;
  start.bytes = value.bytes.substr(0, kLongestExample);
  auto text = to_optional_text(start);
  return start.bytes.size() < value.bytes.size() ? *text + "..." : text;
}

std::string describe_shift(int64_t seconds) {
  return fmt::format("the target is {} {}",
                     format_duration(std::chrono::seconds(std::abs(seconds))),
                     seconds > 0 ? "later" : "earlier");
}

// A zone can explain a shift only where one side's values have none of their own.
bool has_wall_clock(const PlannedColumn& column) {
  return std::ranges::any_of(column.columns, [](const Column* each) {
    return each->type.kind != Kind::instant || each->type.dynamic;
  });
}

}  // namespace

void CauseFinder::Group::absorb(const Group& other) {
  const bool first = count == 0;
  count += other.count;
  least_detail = first ? other.least_detail : std::min(least_detail, other.least_detail);
  most_detail = first ? other.most_detail : std::max(most_detail, other.most_detail);
  if (first || other.key < key) {
    key = other.key;
    example = other.example;
  }
}

void CauseFinder::add_field(size_t column, std::string_view key, const Both<Value>& canonical,
                            const Both<Value>& raw) {
  const PlannedColumn& planned = plan_.columns[column];
  const Diagnosis diagnosis = diagnose(planned, canonical);
  Group& group = groups_by_column_[column][{diagnosis.symptom, diagnosis.amount}];
  group.symptom = diagnosis.symptom;
  group.amount = diagnosis.amount;
  Group one{.count = 1,
            .least_detail = diagnosis.detail,
            .most_detail = diagnosis.detail,
            .key = std::string(key)};
  if ((group.count == 0 || key < group.key) && with_values_ && !planned.sensitive) {
    one.example = {.has_values = true,
                   .values = {example_text(raw[source_side]), example_text(raw[target_side])}};
  }
  group.absorb(one);
}

void CauseFinder::add_missing_in_target(std::string_view key) {
  if (missing_in_target_++ == 0 || key < lowest_missing_key_) {
    lowest_missing_key_ = key;
  }
}

// Joins the groups that are one cause, and gives up on those that show no pattern.
std::vector<CauseFinder::Group> CauseFinder::condense(Groups groups) {
  const auto cut = groups.find({Symptom::lost_precision, 0});
  const auto rounded = groups.find({Symptom::rounded_time, 0});
  if (cut != groups.end() && rounded != groups.end()) {  // Rounding down looks like cutting.
    rounded->second.absorb(cut->second);
    groups.erase(cut);
  }
  std::vector<Group> ranked;
  for (const auto& [name, group] : groups) {
    ranked.push_back(group);
  }
  std::ranges::stable_sort(ranked, std::greater(), &Group::count);
  std::vector<Group> kept;
  Group rest;
  for (const Group& group : ranked) {
    const bool erratic = group.symptom == Symptom::odd_time_shift &&
                         (group.count == 1 || group.least_detail != group.most_detail);
    if (erratic || group.symptom == Symptom::unexplained || kept.size() == kMostCausesPerColumn) {
      rest.absorb(group);
    } else {
      kept.push_back(group);
    }
  }
  if (rest.count > 0) {
    kept.push_back(rest);
  }
  return kept;
}

void CauseFinder::explain(const Group& group, bool target_is_all_null, Cause& cause) {
  const auto say = [&](const char* code, std::string description, std::string setting = "") {
    cause.code = code;
    cause.description = std::move(description);
    cause.setting = std::move(setting);
  };
  const int64_t digits = group.most_detail;
  const std::string precision = fmt::format("timestamp_precision: {}", digits);
  switch (group.symptom) {
    case Symptom::time_shift:
      return say("time_shift", describe_shift(group.amount), "timezone on one side");
    case Symptom::odd_time_shift:
      return say("time_shift", describe_shift(group.most_detail));
    case Symptom::lost_precision:
      return say("lost_precision", "seconds cut to " + count_of(digits, "decimal"), precision);
    case Symptom::rounded_time:
      return say("lost_precision", "seconds rounded to " + count_of(digits, "decimal"),
                 precision + ", round_timestamps: true");
    case Symptom::narrowed_float:
      return say("lost_precision", "narrowed to a 32-bit float", "tolerance: 0.0001%");
    case Symptom::float_as_text:
      return say("lost_precision", "a float cut to 6 digits, as when it is copied as text",
                 "tolerance: 0.001%");
    case Symptom::rounding:
      return say("rounding", fmt::format("rounded to {} decimal{}", digits, digits == 1 ? "" : "s"),
                 fmt::format("numeric_scale: {}", digits));
    case Symptom::truncation:
      return say("truncation", "truncated at " + count_of(group.amount, "character"));
    case Symptom::edge_whitespace:
      return say("whitespace", "white space at the ends", "trim_strings: true");
    case Symptom::inner_whitespace:
      return say("whitespace", "white space or invisible characters");
    case Symptom::letter_case:
      return say("letter_case", "letter case");
    case Symptom::broken_encoding:
      return say("broken_encoding", "broken character encoding");
    case Symptom::null_against_empty:
      return say("null_vs_empty", "NULL against empty", "empty_is_null: true");
    case Symptom::null_against_zero_date:
      return say("null_vs_zero_date", "NULL against a zero date", "zero_date_is_null: true");
    case Symptom::null_in_target:
      return target_is_all_null ? say("always_null", "always NULL in the target")
                                : say("null_in_target", "NULL in the target");
    case Symptom::unexplained:
      return say("other", "no pattern");
  }
}

std::string CauseFinder::written(std::string_view key) const {
  const std::string values = decode_key(key);
  return key_json(plan_.key_names(), unpack(values));
}

std::vector<Cause> CauseFinder::causes(const std::optional<TargetFacts>& target) const {
  std::vector<Cause> causes;
  if (target && missing_in_target_ > 0 && !target->highest_key.empty() &&
      lowest_missing_key_ > target->highest_key) {
    causes.push_back({.code = "missing_tail",
                      .description = "all missing keys lie above the target's highest, as when a "
                                     "copy lags or has stopped",
                      .count = missing_in_target_,
                      .setting = "recheck: 3",
                      .example_key = written(lowest_missing_key_)});
  }
  for (const auto& [column, groups] : groups_by_column_) {
    for (const Group& group : condense(groups)) {
      Cause& cause = causes.emplace_back(Cause{.column = plan_.columns[column].name(),
                                               .count = group.count,
                                               .example_key = written(group.key),
                                               .example = group.example});
      explain(group, target && !target->column_has_value[column], cause);
      if (group.symptom == Symptom::time_shift && !has_wall_clock(plan_.columns[column])) {
        cause.setting.clear();
      }
    }
  }
  return causes;
}

}  // namespace lockstep::inline rows
