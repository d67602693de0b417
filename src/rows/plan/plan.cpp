#include "rows/plan/plan.h"

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "rows/plan/column_pairing.h"
#include "rows/plan/untyped_tables.h"

namespace lockstep::inline rows {
namespace {

std::string describe_types(const ColumnPair& pair) {
  return fmt::format("'{}' is {} in the source and {} in the target", pair.name(),
                     pair.columns[source_side]->type.name, pair.columns[target_side]->type.name);
}

PlannedColumn plan_key_column(const ColumnPair& pair, const CompareOptions& options,
                              const Both<TimeZone>& zones, bool in_two_files) {
  if (!key_family(pair.columns[source_side]->type, pair.columns[target_side]->type)) {
    throw make_error("KEY_TYPE_MISMATCH",
                     "the key column {}, so no row could match; cast it on one side with "
                     "--source-expression or --target-expression",
                     describe_types(pair));
  }
  validate_key_field(pair.name(), pair.field, options);
  const bool trim_profile = options.key_identity == KeyIdentity::trim_whitespace;
  PlannedColumn planned{.columns = pair.columns};
  for (const Side side : kSides) {
    const ColumnType& own = pair.columns[side]->type;
    planned.forms[side] = key_form(own, pair.columns[opposite(side)]->type, trim_profile,
                                   zones[side], zones[opposite(side)]);
    planned.forms[side].may_spell_times = in_two_files;
    if (pair.field.over(options.values).trim_strings) {
      planned.proof_slack[side] = Slack::whitespace;
    } else if (own.padded) {
      planned.proof_slack[side] = Slack::padding;
    }
  }
  return planned;
}

// A column that is declared as text is taken for numbers only where a setting names it. SQLite and
// files have no other type for times.
void allow_spellings(const ColumnPair& pair, Form& form) {
  const ColumnType& source = pair.columns[source_side]->type;
  const ColumnType& target = pair.columns[target_side]->type;
  const FieldOptions& field = pair.field;
  const bool is_text = form.family == Family::text || form.family == Family::natural;
  const bool is_untyped = source.kind == Kind::unknown || target.kind == Kind::unknown;
  form.may_spell_numbers = is_text && (is_untyped || field.numeric_scale);
  form.may_spell_times =
      (source.dynamic && target.dynamic) ||
      (is_text && (is_untyped || field.timestamp_precision || field.zero_date_is_null));
}

Tolerance plan_tolerance(const ColumnPair& pair, const Form& form, bool has_key) {
  const Family family = form.family;
  if (!has_key) {
    throw make_error("TOLERANCE_NEEDS_KEY",
                     "a tolerance needs a key to pair the rows by; name one with --key");
  }
  Tolerance tolerance(pair.field.tolerance);
  const bool is_time = family == Family::date || family == Family::moment ||
                       family == Family::time || family == Family::duration;
  if (family != Family::number && family != Family::natural && !form.may_spell_numbers &&
      (!is_time || tolerance.is_relative())) {
    throw make_error("INVALID_OPTION", "a tolerance is for numbers, or in seconds for times; {}",
                     describe_types(pair));
  }
  return tolerance;
}

bool has_float(const ColumnPair& pair) {
  return std::ranges::any_of(pair.columns,
                             [](const Column* column) { return is_float(column->type.kind); });
}

PlannedColumn plan_value_column(const ColumnPair& pair, const CompareOptions& options,
                                const Both<TimeZone>& zones, bool has_key) {
  PlannedColumn planned{.columns = pair.columns, .sensitive = pair.field.sensitive};
  for (const Side side : kSides) {
    planned.forms[side] =
        value_form(pair.columns[side]->type, pair.columns[opposite(side)]->type,
                   pair.field.over(options.values), zones[side], zones[opposite(side)]);
    allow_spellings(pair, planned.forms[side]);
  }
  if (!pair.field.tolerance.empty()) {
    planned.tolerance = plan_tolerance(pair, planned.forms[source_side], has_key);
  } else if (!options.float_tolerance.empty() && has_key && has_float(pair) &&
             planned.forms[source_side].family == Family::number) {
    planned.tolerance.emplace(options.float_tolerance);
  }
  return planned;
}

bool is_read_as_text(const ColumnType& type) {
  return (type.element ? type.element->kind : type.kind) == Kind::other;
}

void add_type_notices(const ColumnPair& pair, const Form& form, std::vector<Notice>& notices) {
  const ColumnType& source = pair.columns[source_side]->type;
  const ColumnType& target = pair.columns[target_side]->type;
  if (!value_family(source, target)) {
    notices.push_back(
        {"TYPE_MISMATCH",
         describe_types(pair) + ", so only NULLs are equal; convert it in an expression"});
  } else if ((form.element ? *form.element : form).syntax == Syntax::none &&
             (is_read_as_text(source) || is_read_as_text(target))) {
    notices.push_back({"COMPARED_AS_TEXT",
                       fmt::format("'{}' ({}) is compared by the engine's own text", pair.name(),
                                   (is_read_as_text(source) ? source : target).name)});
  }
}

void add_unpaired_notices(const ColumnPairing& pairing, Plan& plan) {
  std::vector<std::string> spare;
  for (const Column* column : pairing.only_in_target()) {
    spare.push_back(column->name);
  }
  Suggester hints(spare);
  for (const ColumnPair& pair : pairing.pairs()) {
    if (!pair.is_paired() && pair.selected && !pair.field.exclude) {
      plan.loses_columns = true;
      plan.notices.push_back({"COLUMN_MISSING_IN_TARGET",
                              fmt::format("the target has no column '{}' (map it or exclude it){}",
                                          pair.name(), hints.suggest(pair.name()))});
    }
  }
  for (const std::string& name : spare) {
    plan.notices.push_back(
        {"COLUMN_MISSING_IN_SOURCE",
         fmt::format("only the target has the column '{}', so it is not compared", name)});
  }
}

bool index_enforces(const Table& table, const std::vector<const Column*>& key) {
  const auto is_required_key_column = [&](const std::string& name) {
    const auto found = std::ranges::find(key, name, &Column::name);
    return found != key.end() && !(*found)->nullable;
  };
  // Without a snapshot, a row that moves can be read twice.
  return table.has_snapshot && std::ranges::any_of(table.indexes, [&](const Index& index) {
           return index.enforced && std::ranges::all_of(index.columns, is_required_key_column);
         });
}

void require_true_values(const PlannedColumn& planned) {
  for (const Side side : kSides) {
    if (const Column& column = *planned.columns[side]; !column.withheld.empty()) {
      throw make_error("UNREADABLE_COLUMN",
                       "the {}'s column '{}' {}, or leave it out with --exclude", to_string(side),
                       column.name, column.withheld);
    }
  }
}

Plan plan_pairs(const Both<Table>& tables, const ColumnPairing& pairing, const KeyChoice& key,
                const CompareOptions& options) {
  const Both<TimeZone> zones{TimeZone::named(options.timezones[source_side]),
                             TimeZone::named(options.timezones[target_side])};
  Plan plan{.tables = {&tables[source_side], &tables[target_side]},
            .key_size = key.columns.size(),
            .key_identity = options.key_identity,
            .reports_duplicates = options.reports_duplicates,
            .unused_fields = pairing.unused_fields()};
  add_unpaired_notices(pairing, plan);
  const bool in_two_files = std::ranges::all_of(tables, &Table::is_untyped);
  const std::unordered_set<const ColumnPair*> in_key(key.columns.begin(), key.columns.end());
  for (const ColumnPair* pair : key.columns) {
    plan.columns.push_back(plan_key_column(*pair, options, zones, in_two_files));
    add_type_notices(*pair, plan.columns.back().forms[source_side], plan.notices);
  }
  for (const ColumnPair& pair : pairing.pairs()) {
    if (pair.is_paired() && pair.selected && !pair.field.exclude && !in_key.contains(&pair)) {
      plan.columns.push_back(plan_value_column(pair, options, zones, plan.key_size > 0));
      add_type_notices(pair, plan.columns.back().forms[source_side], plan.notices);
    }
  }
  if (plan.columns.empty()) {
    throw make_error("NOTHING_COMPARED",
                     "the two sides have no column to compare; pair some with --map");
  }
  std::ranges::for_each(plan.columns, require_true_values);
  if (plan.key_size == 0) {
    plan.notices.push_back({"NO_KEY",
                            "there is no key, so whole rows are compared and a changed row shows "
                            "as missing on both sides; name one with --key"});
  }
  for (const Side side : kSides) {
    for (const Column* column : plan.key(side)) {
      if (!column->expression.empty()) {
        plan.notices.push_back(
            {"KEY_INDEX_LOST",
             fmt::format("the {}'s key column '{}' is an expression, so no index on it "
                         "serves, and a lookup reads the whole table",
                         to_string(side), column->name)});
      }
    }
    plan.key_is_enforced[side] = index_enforces(tables[side], plan.key(side));
    for (const Notice& notice : tables[side].notices) {
      plan.notices.push_back({notice.code, fmt::format("{}: {}", to_string(side), notice.message)});
    }
  }
  return plan;
}

}  // namespace

SidePlan Plan::of(Side side) const {
  SidePlan own{.key_size = key_size};
  for (const PlannedColumn& column : columns) {
    own.fields.push_back({static_cast<size_t>(column.columns[side] - tables[side]->columns.data()),
                          column.forms[side], column.proof_slack[side]});
  }
  return own;
}

std::vector<const Column*> Plan::key(Side side) const {
  std::vector<const Column*> key;
  for (size_t i = 0; i < key_size; ++i) {
    key.push_back(columns[i].columns[side]);
  }
  return key;
}

std::vector<std::string> Plan::key_names() const {
  std::vector<std::string> names;
  for (const Column* column : key(source_side)) {
    names.push_back(column->name);
  }
  return names;
}

Plan make_plan(const Both<Table>& tables, const CompareOptions& options) {
  const ColumnPairing pairing(tables, options);
  return plan_pairs(tables, pairing, choose_key(tables, pairing, options.key), options);
}

Plan fit_and_plan(Both<Table>& tables, const CompareOptions& options, bool with_values) {
  adopt_names(tables, options);
  const ColumnPairing pairing(tables, options);
  const KeyChoice key = choose_key(tables, pairing, options.key);
  adopt_types(tables, pairing, key, with_values);
  return plan_pairs(tables, pairing, key, options);
}

}  // namespace lockstep::inline rows
