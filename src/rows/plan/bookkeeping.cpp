#include "rows/plan/bookkeeping.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace lockstep::inline rows {
namespace {

struct Bookkeeping {
  const char* pattern;
  const char* tool;
};

constexpr std::array kBookkeeping{
    Bookkeeping{"_fivetran_*", "Fivetran"},
    Bookkeeping{"_airbyte_*", "Airbyte"},
    Bookkeeping{"_ab_*", "Airbyte"},
    Bookkeeping{"_peerdb_*", "PeerDB"},
    Bookkeeping{"_sdc_*", "Stitch"},
    Bookkeeping{"_dlt_*", "dlt"},
    Bookkeeping{"__hevo_*", "Hevo"},
    Bookkeeping{"header__*", "Qlik Replicate"},
    Bookkeeping{"datastream_metadata", "Datastream"},
    Bookkeeping{"__deleted", "Debezium"},
    Bookkeeping{"__op", "Debezium"},
    Bookkeeping{"__table", "Debezium"},
    Bookkeeping{"__lsn", "Debezium"},
    Bookkeeping{"__ts_ms", "Debezium"},
    Bookkeeping{"__source_*", "Debezium"},
};

// What a marker holds in a deleted row.
enum class Mark { truth, falsehood, time, operation };

struct Marker {
  const char* pattern;
  Mark mark;
  const char* operation = "";
};

constexpr std::array kMarkers{
    Marker{"*deleted", Mark::truth},
    Marker{"*deleted_at", Mark::time},
    // A history table also keeps a row's earlier versions.
    Marker{"_fivetran_active", Mark::falsehood},
    Marker{"_dlt_valid_to", Mark::time},
    Marker{"__op", Mark::operation, "d"},
    Marker{"header__change_oper", Mark::operation, "D"},
    Marker{"header__operation", Mark::operation, "DELETE"},
};

template <typename Entry, size_t size>
const Entry* find_by_pattern(const std::array<Entry, size>& entries, const std::string& column) {
  const std::string name = to_lower(column);
  const auto* found = std::ranges::find_if(
      entries, [&](const Entry& entry) { return matches_glob(entry.pattern, name); });
  return found == entries.end() ? nullptr : found;
}

const Marker* find_marker(const std::string& column) {
  return bookkeeping_tool(column) ? find_by_pattern(kMarkers, column) : nullptr;
}

std::string is_one_of(const std::vector<std::string>& texts, const Column& column,
                      const Dialect& dialect) {
  std::vector<std::string> literals;
  bool takes_all = true;
  for (const std::string& text : texts) {
    if (std::ssize(text) <= column.type.length.value_or(INT32_MAX)) {
      literals.push_back(dialect.literal(column, Value::of_text(text)));
      takes_all = takes_all && dialect.accepts(column, Value::of_text(text));
    }
  }
  return takes_all ? dialect.is_any_of(column, literals) : dialect.exact_match(column, literals);
}

std::string equals(const Value& value, const Column& column, const Dialect& dialect) {
  return dialect.is_any_of(column, {dialect.literal(column, value)});
}

bool may_hold_text(const ColumnType& type) { return type.kind == Kind::text || type.dynamic; }

// Each of these gives the conditions, of which one holds in a live row.

std::vector<std::string> flag_is(bool truth, const Column& column, const Dialect& dialect) {
  std::vector<std::string> conditions;
  if (is_number(column.type.kind) || column.type.dynamic) {
    conditions.push_back(column.type.kind == Kind::boolean
                             ? equals(Value::of_boolean(truth), column, dialect)
                             : fmt::format("{} = {:d}", dialect.reference(column), truth));
  }
  if (may_hold_text(column.type)) {
    using Texts = std::vector<std::string>;
    conditions.push_back(is_one_of(truth ? Texts{"true", "True", "TRUE", "t", "1", "Y", ""}
                                         : Texts{"false", "False", "FALSE", "f", "0", "N", ""},
                                   column, dialect));
  }
  return conditions;
}

// A column that takes no NULL holds its type's zero instead.
std::vector<std::string> time_is_unset(const Column& column, const Dialect& dialect) {
  if (may_hold_text(column.type)) {
    return {is_one_of({""}, column, dialect)};
  }
  if (!is_moment(column.type.kind)) {
    return flag_is(false, column, dialect);
  }
  if (column.nullable) {
    return {dialect.is_null(column)};
  }
  const Value epoch{.tag = column.type.kind == Kind::date      ? Tag::date
                           : column.type.kind == Kind::instant ? Tag::instant
                                                               : Tag::timestamp};
  return {dialect.reference(column) + " <= " + dialect.literal(column, epoch)};
}

std::vector<std::string> is_unmarked(const Marker& marker, const Column& column,
                                     const Dialect& dialect) {
  if (marker.mark == Mark::operation) {
    return may_hold_text(column.type)
               ? std::vector{"NOT (" + is_one_of({marker.operation}, column, dialect) + ')'}
               : std::vector<std::string>();
  }
  return marker.mark == Mark::time ? time_is_unset(column, dialect)
                                   : flag_is(marker.mark == Mark::falsehood, column, dialect);
}

}  // namespace

std::optional<std::string_view> bookkeeping_tool(const std::string& column) {
  const Bookkeeping* const known = find_by_pattern(kBookkeeping, column);
  return known == nullptr ? std::nullopt : std::optional<std::string_view>(known->tool);
}

bool is_delete_marker(const std::string& column) { return find_marker(column) != nullptr; }

std::optional<std::string> live_rows_condition(const Column& marker, const Dialect& dialect) {
  std::vector<std::string> conditions = is_unmarked(*find_marker(marker.name), marker, dialect);
  if (conditions.empty()) {
    return std::nullopt;
  }
  if (marker.nullable && conditions[0] != dialect.is_null(marker)) {
    conditions.insert(conditions.begin(), dialect.is_null(marker));
  }
  return join(conditions, " OR ");
}

std::vector<Notice> unfiltered_markers(const Plan& plan) {
  std::string sql;
  for (const Table* table : plan.tables) {
    sql += to_lower(table->relation.filter + '\n' + table->relation.query + '\n');
  }
  std::vector<Notice> notices;
  for (const Side side : kSides) {
    for (const Column& column : plan.tables[side]->columns) {
      const auto is_it = [&](const PlannedColumn& each) {
        return each.columns[side]->name == column.name;
      };
      if (is_delete_marker(column.name) && !contains(sql, to_lower(column.name)) &&
          std::ranges::none_of(plan.columns, is_it)) {
        notices.push_back(
            {"DELETED_ROWS_INCLUDED",
             fmt::format("'{}' is not compared, so the rows that {} marks as deleted with it count "
                         "as live ones; leave them out with a `where`",
                         column.name, *bookkeeping_tool(column.name))});
        sql += to_lower(column.name);  // Once, if both sides have it.
      }
    }
  }
  return notices;
}

}  // namespace lockstep::inline rows
