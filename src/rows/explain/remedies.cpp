#include "rows/explain/remedies.h"

#include <fmt/format.h>
#include <functional>
#include "rows/options.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

constexpr int kMostSuggestedDecimals = 20;

class RemedyList {
 public:
  explicit RemedyList(const PlannedColumn& column) : column_(column) {}

  Remedy& add(std::string setting, const std::function<void(Form&, Side)>& change) {
    Both<Form> forms = column_.forms;
    for (const Side side : kSides) {
      forms[side].keep_floats = false;
      change(forms[side], side);
    }
    return remedies.emplace_back(
        Remedy{std::move(setting),
               {},
               {Canonicalizer(forms[source_side]), Canonicalizer(forms[target_side])}});
  }

  void add_flag(std::string_view name, bool ValueSettings::* flag) {
    add(fmt::format("{}: true", name), [&](Form& form, Side) { form.settings.*flag = true; });
  }

  void add_tolerance(std::string_view amount) {
    add(fmt::format("tolerance: {}", amount), [](Form&, Side) {}).tolerance.emplace(amount);
  }

  void add_scales() {
    for (int digits = 0; digits <= kMostSuggestedDecimals; ++digits) {
      add(fmt::format("numeric_scale: {}", digits), [&](Form& form, Side) {
        form.settings.numeric_scale = digits;
      }).digits = digits;
    }
  }

  void add_precisions() {
    for (const bool round : {false, true}) {
      for (int digits = 0; digits <= kFinestPrecision; ++digits) {
        add(fmt::format("timestamp_precision: {}{}", digits,
                        round ? ", round_timestamps: true" : ""),
            [&](Form& form, Side) {
              form.settings.timestamp_precision = digits;
              form.settings.round_timestamps = round;
            })
            .digits = digits;
      }
    }
  }

  // Which zone it is depends on the season, so only its offset for these rows is tried.
  void add_zones(int64_t shift) {
    for (const Side zoned : kSides) {
      const int64_t east = zoned == target_side ? shift : -shift;
      const int64_t minutes = std::abs(east) / 60;
      if (minutes < 24 * 60) {
        const TimeZone zone = TimeZone::named(
            fmt::format("{}{:02}:{:02}", east < 0 ? '-' : '+', minutes / 60, minutes % 60));
        add("timezone on one side",
            [&](Form& form, Side side) { (side == zoned ? form.zone : form.other_zone) = zone; });
      }
    }
  }

  std::vector<Remedy> remedies;

 private:
  const PlannedColumn& column_;
};

}  // namespace

bool Remedy::accepts(const Both<Value>& raw) {
  const Value source = forms[source_side](raw[source_side]);
  const Value target = forms[target_side](raw[target_side]);
  return identical(source, target) || (tolerance && tolerance->accepts(source, target));
}

std::vector<Remedy> remedies_for(const PlannedColumn& column, const Diagnosis& diagnosis) {
  RemedyList list(column);
  switch (diagnosis.symptom) {
    case Symptom::time_shift:
      list.add_zones(diagnosis.amount);
      break;
    case Symptom::lost_precision:
    case Symptom::rounded_time:
      list.add_precisions();
      break;
    case Symptom::float_noise:
      list.add_tolerance("0.0000000001%");
      [[fallthrough]];
    case Symptom::narrowed_float:
      list.add_tolerance("0.0001%");
      [[fallthrough]];
    case Symptom::float_as_text:
      list.add_tolerance("0.001%");
      break;
    case Symptom::rounding:
      list.add_scales();
      break;
    case Symptom::edge_whitespace:
      list.add_flag("trim_strings", &ValueSettings::trim_strings);
      break;
    case Symptom::letter_case:
      list.add_flag("ignore_case", &ValueSettings::ignore_case);
      break;
    case Symptom::null_against_empty:
      list.add_flag("empty_is_null", &ValueSettings::empty_is_null);
      break;
    case Symptom::null_against_zero_date:
      list.add_flag("zero_date_is_null", &ValueSettings::zero_date_is_null);
      break;
    default:
      break;
  }
  return std::move(list.remedies);
}

}  // namespace lockstep::inline rows
