#include "engines/clickhouse/schema/differences.h"

#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/canonical.h"

namespace lockstep::schema::clickhouse {
namespace {

// For states of which neither is a server: the defaults that have held over many releases.
constexpr std::string_view kUsualSettings =
    "\nallow_nullable_key=0\ndeduplicate_merge_projection_mode=throw\nenable_block_number_column=0"
    "\nenable_block_offset_column=0\nenable_mixed_granularity_parts=1\nindex_granularity=8192"
    "\nindex_granularity_bytes=10485760\nlightweight_mutation_projection_mode=throw"
    "\nmax_compress_block_size=0\nmax_parts_in_total=100000\nmerge_max_block_size=8192"
    "\nmerge_with_recompression_ttl_timeout=14400\nmerge_with_ttl_timeout=14400"
    "\nmin_age_to_force_merge_seconds=0\nmin_bytes_for_wide_part=10485760"
    "\nmin_compress_block_size=0\nmin_rows_for_wide_part=0\nnon_replicated_deduplication_window=0"
    "\nold_parts_lifetime=480\nstorage_policy=default\nttl_only_drop_parts=0\n";

// These may stand among a table's settings, but only steer the statement and are not stored.
bool is_of_statement(std::string_view name) {
  constexpr std::string_view kOfTable =
      "allow_experimental_reverse_key allow_experimental_replacing_merge_with_cleanup "
      "allow_suspicious_indices";
  return !is_listed(name, kOfTable) &&
         (name.starts_with("allow_experimental_") || name.starts_with("allow_suspicious_") ||
          is_listed(name,
                    "flatten_nested data_type_default_nullable enable_full_text_index "
                    "enable_json_type enable_time_time64_type"));
}

std::string_view default_settings(const Sides& sides) {
  for (const Snapshot* state : {&sides.from, &sides.to}) {
    if (state->surroundings.has(kDefaultSettings)) {
      return state->surroundings[kDefaultSettings];
    }
  }
  return kUsualSettings;
}

Settings effective_settings(const Relation& table, const Sides& sides) {
  Settings settings = parse_settings(table.spec["settings"]);
  const bool is_merge_tree = table.is_merge_tree();
  std::erase_if(settings, [&](const auto& entry) {
    const std::string line = fmt::format("\n{}={}\n", entry.first, entry.second.canonical);
    return is_of_statement(entry.first) ||
           (is_merge_tree && contains(default_settings(sides), line));
  });
  return settings;
}

Type without(std::string_view wrapper, const Type& type) {
  return type.name == wrapper && type.arguments.size() == 1 ? parse_type(type.arguments[0]) : type;
}

// The binary digits of an integer's magnitude, or 0 for another type.
int64_t integer_bits(const Type& type) {
  const bool is_unsigned = type.name.starts_with("UInt");
  if (!is_unsigned && !type.name.starts_with("Int")) {
    return type.name == "Bool" ? 1 : 0;
  }
  return parse_integer(type.name.substr(is_unsigned ? 4 : 3)).value_or(1) - (is_unsigned ? 0 : 1);
}

int64_t number_at(const Type& type, size_t index) {
  return index < type.arguments.size() ? parse_integer(type.arguments[index]).value_or(0) : 0;
}

bool are_enums(const Type& from, const Type& to) {
  return from.name.starts_with("Enum") && to.name.starts_with("Enum");
}

std::string_view label_of(const std::string& member) {
  return std::string_view(member).substr(0, member.rfind('='));
}

// The member of `enumeration` that has the label of `member`, or null.
const std::string* find_label(const Type& enumeration, const std::string& member) {
  const auto found = std::ranges::find(enumeration.arguments, label_of(member), label_of);
  return found == enumeration.arguments.end() ? nullptr : &*found;
}

bool keeps_labels(const Type& from, const Type& to) {
  return are_enums(from, to) && std::ranges::all_of(from.arguments, [&](const std::string& member) {
           return find_label(to, member) != nullptr;
         });
}

bool renumbers_labels(const Type& from, const Type& to) {
  return are_enums(from, to) && std::ranges::any_of(from.arguments, [&](const std::string& member) {
           const std::string* twin = find_label(to, member);
           return twin != nullptr && *twin != member;
         });
}

bool holds_integer(const Type& to, const Type& from) {
  const int64_t bits = integer_bits(from);
  if (to.name == "Decimal") {
    return (number_at(to, 0) - number_at(to, 1)) * 332 >= bits * 100;
  }
  if (to.name.starts_with("Float")) {
    return bits <= (to.name == "Float32" ? 24 : 53);
  }
  return bits <= integer_bits(to) && (!from.name.starts_with("Int") || to.name.starts_with("Int"));
}

// Whether every value of `from` survives in `to`.
bool widens(Type from, Type to) {
  from = without("LowCardinality", from);
  to = without("LowCardinality", to);
  if (from.name == "Nullable" && to.name != "Nullable") {
    return false;
  }
  from = without("Nullable", from);
  to = without("Nullable", to);
  if (from.text() == to.text() || to.name == "String" || keeps_labels(from, to)) {
    return true;
  }
  if (integer_bits(from) > 0) {
    return holds_integer(to, from);
  }
  if (from.name != to.name) {
    return is_listed(from.name + '>' + to.name, "Float32>Float64 Date>Date32 IPv4>IPv6") ||
           (from.name == "DateTime" && to.name == "DateTime64");
  }
  if (from.name == "Decimal") {
    return number_at(to, 1) >= number_at(from, 1) &&
           number_at(to, 0) - number_at(to, 1) >= number_at(from, 0) - number_at(from, 1);
  }
  if (is_listed(from.name, "Array Map")) {
    return std::ranges::equal(from.arguments, to.arguments, widens, parse_type, parse_type);
  }
  return is_listed(from.name, "DateTime DateTime64 FixedString") &&
         number_at(to, 0) >= number_at(from, 0);
}

}  // namespace

Attributes column_changes(const Part& from, const Part& to, const Sides& sides) {
  if (from.spec == to.spec) {
    return {};
  }
  Part stated_before = from;
  Part stated_after = to;
  if (!from.spec.has(kType) || !to.spec.has(kType)) {
    stated_before.spec.set(kType, (from.spec.has(kType) ? from : to).spec[kType]);
    stated_after.spec.set(kType, stated_before.spec[kType]);
  }
  const Spec before = canonical(stated_before);
  const Spec after = canonical(stated_after);
  Attributes changed;
  for (const Spec* spec : {&before, &after}) {
    for (const auto& [name, value] : *spec) {
      if (before[name] != after[name] && name != kOptionalDefault) {
        changed.insert(name);
      }
    }
  }
  const bool is_met = sides.to.from_models ? after.has(kOptionalDefault) && !before.has("default")
                                           : before.has(kOptionalDefault) && !after.has("default");
  if (is_met) {
    changed.erase({"default"});
  }
  return changed;
}

SettingChanges setting_changes(const Relation& from, const Relation& to, const Sides& sides) {
  const Settings before = effective_settings(from, sides);
  const Settings after = effective_settings(to, sides);
  SettingChanges changes;
  for (const auto& [name, value] : after) {
    const auto old = before.find(name);
    if (old == before.end() || old->second.canonical != value.canonical) {
      changes.modified.emplace(name, value);
    }
  }
  for (const auto& [name, value] : before) {
    if (!after.contains(name)) {
      changes.reset.insert(name);
    }
  }
  return changes;
}

std::set<Hazard> conversion_hazards(const std::string& from_type, const std::string& to_type) {
  const Type from = parse_type(from_type);
  const Type to = parse_type(to_type);
  if (from.name == to.name && keeps_labels(from, to) && !renumbers_labels(from, to)) {
    return {};
  }
  if (widens(from, to)) {
    return {Hazard::table_rewrite};
  }
  return {Hazard::data_loss, Hazard::table_rewrite, Hazard::may_fail};
}

std::string detour_type(const std::string& from_type, const std::string& to_type) {
  Type from = parse_type(from_type);
  const Type to = without("Nullable", parse_type(to_type));
  if (renumbers_labels(from, to)) {
    return "String";
  }
  const Texts wanted = from.name == "Nullable"                                   ? Texts{to.text()}
                       : from.name == to.name && is_listed(to.name, "Array Map") ? to.arguments
                                                                                 : Texts();
  bool has_detour = false;
  for (size_t i = 0; i < std::min(wanted.size(), from.arguments.size()); ++i) {
    if (std::string inner = detour_type(from.arguments[i], wanted[i]); !inner.empty()) {
      from.arguments[i] = std::move(inner);
      has_detour = true;
    }
  }
  return has_detour ? from.text() : "";
}

bool is_nullable(const std::string& type) {
  return without("LowCardinality", parse_type(type)).name == "Nullable";
}

bool is_stored(const Part& column) {
  const std::string& value = column.spec["default"];
  return !value.starts_with("ALIAS") && !value.starts_with("EPHEMERAL");
}

}  // namespace lockstep::schema::clickhouse
