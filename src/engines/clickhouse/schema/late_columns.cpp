#include "engines/clickhouse/schema/late_columns.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep::schema::clickhouse {
namespace {

constexpr std::string_view kAlias = "ALIAS";
constexpr std::string_view kMaterialized = "MATERIALIZED";

constexpr const char* kVersionGuard =
    "SELECT throwIf(arrayMap(n -> toUInt32OrZero(n), splitByChar('.', version())) < [24, 2],\n"
    "  'Before 24.2, MATERIALIZE COLUMN overwrites the stored values') FORMAT Null";

bool is_number(const Type& type) {
  return type.name.starts_with("Int") || type.name.starts_with("UInt") ||
         type.name.starts_with("Float") || type.name == "Decimal";
}

// Without a default, a missing value is 0, the first label, '' or NULL, as the type has it.
bool type_changes_missing_value(const Part& from, const Part& to) {
  const Type before = parse_type(from.spec[kType]);
  const Type after = parse_type(to.spec[kType]);
  if (conversion_hazards(from.spec[kType], to.spec[kType]).empty()) {
    return !from.spec.has("default") && before.arguments.front() != after.arguments.front();
  }
  return from.spec.has("default") || !is_number(before) || !is_number(after);
}

bool has_changing_input(const Part& column, const TableChange& change, Names& seen) {
  return std::ranges::any_of(mentions(column.spec["default"]), [&](const std::string& name) {
    const Part* input = change.from.find(kColumn, name);
    const Part* wanted = change.to.find(kColumn, name);
    if (input == nullptr || wanted == nullptr || !seen.insert(name).second) {
      return false;
    }
    return change.changes(name, kType) || change.changes(name, "ttl") ||
           (change.changes(name, "default") && !is_stored(*wanted)) ||
           (!is_stored(*input) && has_changing_input(*input, change, seen));
  });
}

// Only the sort key can gain a column, beyond the primary key.
bool is_as_old_as_table(const Part& column, Relation table) {
  if (table.spec.has("primary_key")) {
    table.spec.erase("order_by");
  }
  return key_columns(table).contains(column.name);
}

// The DEFAULT that gives what a column without one reads as. A field of Nested has the length of
// its fellows.
std::string implied_default(const Part& column, const Relation& table) {
  const std::string value =
      fmt::format("defaultValueOfTypeName({})", string_literal(column.spec[kType]));
  const std::string nest = column.name.substr(0, column.name.find('.') + 1);
  const auto is_field = [&](const Part& part) {
    return !nest.empty() && part.name.starts_with(nest) && part.spec[kType].starts_with("Array");
  };
  for (const Part* other : table.all(kColumn)) {
    if (other->name != column.name && is_field(column) && is_field(*other)) {
      return fmt::format("DEFAULT arrayResize({}, length({}))", value, sql_name(other->name));
    }
  }
  return "DEFAULT " + value;
}

}  // namespace

bool must_be_written(const Part& column, const TableChange& change) {
  const Part* wanted = change.to.find(kColumn, column.name);
  if (change.columns.empty() || !change.from.is_merge_tree() || wanted == nullptr ||
      !is_stored(*wanted) || column.spec["default"].starts_with("EPHEMERAL")) {
    return false;
  }
  Names seen{column.name};
  const bool is_at_risk =
      change.changes(column.name, "default") ||
      (change.changes(column.name, kType) && type_changes_missing_value(column, *wanted)) ||
      has_changing_input(column, change, seen);
  return is_at_risk && !is_as_old_as_table(column, change.from);
}

const Part* unwritable_column(const TableChange& change) {
  for (const std::string& name : key_columns(change.from)) {
    const Part* column = change.from.find(kColumn, name);
    if (column != nullptr && must_be_written(*column, change)) {
      return column;
    }
  }
  return nullptr;
}

Part as_written(Part column) {
  if (const std::string value = column.spec["default"]; value.starts_with(kAlias)) {
    column.spec.set("default", std::string(kMaterialized) + value.substr(kAlias.size()));
  }
  return column;
}

// MATERIALIZE COLUMN needs an expression. It keeps the stored values of a DEFAULT column, and
// computes all of a MATERIALIZED one again. UPDATE would do that to the columns that use this one.
std::vector<std::string> writing_statements(const Part& column, const Relation& table) {
  const std::string& value = column.spec["default"];
  const std::string alter = "ALTER TABLE " + sql_name(table.name);
  const std::string modify = fmt::format("{} MODIFY COLUMN {} ", alter, sql_name(column.name));
  const std::string write = fmt::format("{} MATERIALIZE COLUMN {} SETTINGS mutations_sync = 2",
                                        alter, sql_name(column.name));
  if (value.starts_with(kAlias)) {
    return {modify + as_written(column).spec["default"], write};
  }
  if (value.starts_with(kMaterialized)) {
    return {kVersionGuard, modify + "DEFAULT" + value.substr(kMaterialized.size()), write,
            modify + value};
  }
  if (value.empty()) {
    return {kVersionGuard, modify + implied_default(column, table), write,
            modify + "REMOVE DEFAULT"};
  }
  return {kVersionGuard, write};
}

}  // namespace lockstep::schema::clickhouse
