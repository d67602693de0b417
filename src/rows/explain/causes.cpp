#include "rows/explain/causes.h"

#include <algorithm>
#include "base/quantities.h"
#include "value/key.h"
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

// Where no type has so few decimals, one wrong number may look rounded by chance.
constexpr uint64_t kFewestRoundedRows = 3;

// The code and the description.
std::pair<const char*, std::string> explain(Symptom symptom, int64_t amount, int64_t detail,
                                            bool is_all_null) {
  constexpr std::array kEpochUnits{"seconds", "milliseconds", "microseconds", "nanoseconds"};
  switch (symptom) {
    case Symptom::time_shift:
      return {"time_shift", describe_shift(amount)};
    case Symptom::odd_time_shift:
      return {"time_shift", describe_shift(detail)};
    case Symptom::lost_precision:
      return {"lost_precision", "seconds cut to " + count_of(detail, "decimal")};
    case Symptom::rounded_time:
      return {"lost_precision", "seconds rounded to " + count_of(detail, "decimal")};
    case Symptom::epoch_number:
      return {"epoch_number",
              fmt::format("a time against its {} since 1970; convert one in an expression",
                          kEpochUnits.at(amount / 3))};
    case Symptom::opposite_sign:
      return {"opposite_sign", "the opposite sign"};
    case Symptom::float_noise:
      return {"float_noise", "the last digits of a float"};
    case Symptom::narrowed_float:
      return {"lost_precision", "narrowed to a 32-bit float"};
    case Symptom::float_as_text:
      return {"lost_precision", "a float cut to 6 digits, as when it is copied as text"};
    case Symptom::rounding:
      return {"rounding", fmt::format("rounded to {} decimal{}", detail, detail == 1 ? "" : "s")};
    case Symptom::truncation:
      return {"truncation", "truncated at " + count_of(amount, "character")};
    case Symptom::edge_whitespace:
      return {"whitespace", "white space at the ends"};
    case Symptom::inner_whitespace:
      return {"whitespace", "white space or invisible characters"};
    case Symptom::letter_case:
      return {"letter_case", "letter case"};
    case Symptom::broken_encoding:
      return {"broken_encoding", "broken character encoding"};
    case Symptom::dropped_nul:
      return {"dropped_nul", "NUL characters that one side has dropped"};
    case Symptom::normalization:
      return {"unicode_normalization",
              "Unicode normalization: accents are composed on one side only"};
    case Symptom::null_against_empty:
      return {"null_vs_empty", "NULL against empty"};
    case Symptom::null_against_zero_date:
      return {"null_vs_zero_date", "NULL against a zero date"};
    case Symptom::null_as_default:
      return {"null_as_default", "NULL has become the type's default, such as 0 or 1970-01-01"};
    case Symptom::null_in_target:
      return is_all_null ? std::pair{"always_null", "always NULL in the target"}
                         : std::pair{"null_in_target", "NULL in the target"};
    case Symptom::unexplained:
      break;
  }
  return {"other", "no pattern"};
}

}  // namespace

void CauseFinder::add_field(size_t column, std::string_view key, const Both<Value>& canonical,
                            const Both<Value>& raw) {
  const PlannedColumn& planned = plan_.columns[column];
  const Diagnosis diagnosis = diagnose(planned, canonical);
  // Rounding down looks like cutting, so the two are one group.
  const bool is_rounded = diagnosis.symptom == Symptom::rounded_time;
  Group& group =
      columns_[column]
          .groups[{is_rounded ? Symptom::lost_precision : diagnosis.symptom, diagnosis.amount}];
  if (group.tally.count == 0) {
    group = {{}, diagnosis.detail, diagnosis.detail, false, remedies_for(planned, diagnosis)};
  }
  group.least_detail = std::min(group.least_detail, diagnosis.detail);
  group.most_detail = std::max(group.most_detail, diagnosis.detail);
  group.is_rounded = group.is_rounded || is_rounded;
  std::erase_if(group.remedies, [&](Remedy& remedy) {
    return remedy.digits.value_or(group.most_detail) < group.most_detail || !remedy.accepts(raw);
  });
  Tally row{.count = 1, .key = std::string(key)};
  if (with_values_ && !planned.sensitive &&
      (group.tally.is_preceded_by(key) || planned.forms[source_side].family == Family::number ||
       planned.forms[source_side].family == Family::natural)) {
    const Both<Value> shown = planned.shown(raw, canonical);
    row.example = {.has_values = true,
                   .values = {example_text(shown[source_side]), example_text(shown[target_side])}};
  }
  group.tally.absorb(row);
  add_numbers(column, canonical, diagnosis, row);
}

void CauseFinder::add_numbers(size_t column, const Both<Value>& canonical,
                              const Diagnosis& diagnosis, const Tally& row) {
  const PlannedColumn& planned = plan_.columns[column];
  const auto number_of = [&](Side side) {
    const bool is_quantity =
        canonical[side].is_number() && planned.columns[side]->type.kind != Kind::boolean;
    return is_quantity ? to_decimal(canonical[side]) : std::nullopt;
  };
  const std::optional<Decimal> source = number_of(source_side);
  const std::optional<Decimal> target = number_of(target_side);
  ColumnFindings& found = columns_[column];
  if (!source || !target || planned.sensitive) {
    if (diagnosis.symptom == Symptom::unexplained) {
      found.patterns.add_other(row);
    }
    return;
  }
  const Decimal difference = subtract(*target, *source);
  if (with_values_) {
    (found.sums ? *found.sums : found.sums.emplace()).add(difference);
  }
  if (diagnosis.symptom == Symptom::unexplained) {
    found.patterns.add(*source, difference, row);
  }
}

void CauseFinder::add_unpaired(Side side, std::string_view key) {
  if (side == source_side) {
    missing_in_target_.absorb({1, std::string(key)});
  }
  key_twins_.add(side, key);
}

void CauseFinder::add_duplicate(std::string_view key, const Both<bool>& is_duplicated) {
  for (const Side side : kSides) {
    duplicates_[side].absorb({is_duplicated[side] ? 1U : 0U, std::string(key)});
  }
}

Cause CauseFinder::cause_of(const Tally& tally, std::string column, std::string code,
                            std::string description) const {
  const std::string key = decode_key(tally.key);
  return {.column = std::move(column),
          .code = std::move(code),
          .description = std::move(description),
          .count = tally.count,
          .example_key = key_json(plan_.key_names(), unpack(key)),
          .example = tally.example};
}

void CauseFinder::add_row_causes(const std::optional<TargetFacts>& target,
                                 std::vector<Cause>& causes) const {
  const KeyTwins::Found twins = key_twins_.in_case();
  if (twins.count > 0) {
    causes.push_back(cause_of({twins.count, twins.keys[source_side]}, "", "key_case",
                              fmt::format("keys that differ only in letter case{}",
                                          key_twins_.is_sample() ? ", counted in a sample" : "")));
  } else if (target && missing_in_target_.count > 0 && !target->highest_key.empty() &&
             missing_in_target_.key > target->highest_key && key_twins_.as_uuids().count == 0) {
    causes.push_back(cause_of(missing_in_target_, "", "missing_tail",
                              "all missing keys lie above the target's highest, as when a copy has "
                              "stopped, or lags and needs --max-lag"));
  }
  for (const Side side : kSides) {
    if (duplicates_[side].count > 0) {
      causes.push_back(
          cause_of(duplicates_[side], "", fmt::format("duplicate_in_{}", to_string(side)),
                   fmt::format("the {} has several rows under the key", to_string(side))));
    }
  }
}

// Groups that show no pattern are given up on, and counted together at the end.
void CauseFinder::add_column_causes(size_t column, bool is_all_null,
                                    std::vector<Cause>& causes) const {
  const std::string& name = plan_.columns[column].name();
  const std::optional<NumberPatterns::Pattern> pattern = columns_.at(column).patterns.pattern();
  std::vector<std::pair<Cause, Tally>> ranked;
  Tally rest;
  for (const auto& [kind, group] : columns_.at(column).groups) {
    const auto [symptom, amount] = kind;
    const bool is_erratic =
        (symptom == Symptom::odd_time_shift &&
         (group.tally.count == 1 || group.least_detail != group.most_detail)) ||
        (symptom == Symptom::rounding && amount == 1 && group.tally.count < kFewestRoundedRows);
    if (symptom == Symptom::unexplained && pattern) {
      ranked.emplace_back(cause_of(pattern->explained, name, pattern->code, pattern->description),
                          pattern->explained);
      if (!with_values_) {
        ranked.back().first.withhold_values();
      }
      rest.absorb(pattern->others);
    } else if (is_erratic || symptom == Symptom::unexplained) {
      rest.absorb(group.tally);
    } else {
      auto [code, description] = explain(group.is_rounded ? Symptom::rounded_time : symptom, amount,
                                         group.most_detail, is_all_null);
      Cause& cause =
          ranked.emplace_back(cause_of(group.tally, name, code, description), group.tally).first;
      const auto remedy =
          std::ranges::find_if(group.remedies, [&, most = group.most_detail](const Remedy& each) {
            return each.digits.value_or(most) == most;
          });
      cause.setting = remedy == group.remedies.end() ? "" : remedy->setting;
    }
  }
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto& each) { return each.first.count; });
  for (size_t i = 0; i < ranked.size(); ++i) {
    i < kMostCausesPerColumn ? causes.push_back(ranked[i].first) : rest.absorb(ranked[i].second);
  }
  if (rest.count > 0) {
    causes.push_back(cause_of(rest, name, "other", "no pattern"));
  }
}

std::vector<Cause> CauseFinder::causes(const std::optional<TargetFacts>& target) const {
  std::vector<Cause> causes;
  add_row_causes(target, causes);
  for (const auto& [column, found] : columns_) {
    add_column_causes(column, target && !target->column_has_value[column], causes);
  }
  return causes;
}

std::vector<NumericDifferences> CauseFinder::numeric_differences() const {
  std::vector<NumericDifferences> all;
  for (const auto& [column, found] : columns_) {
    if (found.sums) {
      all.push_back(found.sums->result(plan_.columns[column].name()));
    }
  }
  return all;
}

}  // namespace lockstep::inline rows
