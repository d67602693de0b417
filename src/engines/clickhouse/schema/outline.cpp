#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/schema/engine.h"
#include "engines/clickhouse/schema/syntax/tokens.h"
#include "engines/clickhouse/types.h"
#include "schema/across/outline.h"
#include "schema/ddl/names.h"

namespace lockstep::schema::across {
namespace {

using Family = Capacity::Family;
using lockstep::clickhouse::Layout;
using lockstep::clickhouse::Type;

Capacity number_capacity(const Type& type) {
  if (!type.family.starts_with("Decimal")) {
    return Capacity::integer(static_cast<int>(type.size) * 8, type.is_signed);
  }
  static const std::map<size_t, long double> digits{{4, 9}, {8, 18}, {16, 38}, {32, 76}};
  return Capacity::decimal(
      type.family == "Decimal" ? TypeName(type.name).number(0, 10) : digits.at(type.size),
      type.scale);
}

Capacity capacity_of(const Type& type) {
  std::vector<std::string> labels;
  switch (type.layout) {
    case Layout::boolean:
      return Capacity::integer(1, false);
    case Layout::number:
      return number_capacity(type);
    case Layout::floating:
      return {.family = Family::approximate, .digits = type.size == 8 ? 53.0L : 24.0L};
    case Layout::string:
      return {.family = Family::text};
    case Layout::fixed_string:
      return {.family = Family::text, .bytes = static_cast<long double>(type.size)};
    case Layout::uuid:
      return {.family = Family::uuid};
    case Layout::days:
      return {.family = Family::date,
              .least = type.size == 2 ? 1970.0L : 1900.0L,
              .most = type.size == 2 ? 2149.0L : 2299.0L};
    case Layout::instant:
      return {.family = Family::timestamp,
              .least = type.size == 4 ? 1970.0L : 1900.0L,
              .most = type.size == 4 ? 2106.0L : 2299.0L,
              .digits = static_cast<long double>(type.scale),
              .zoned = true};
    case Layout::time:
      return {.family = Family::time,
              .least = -1000,
              .most = 1000,
              .digits = static_cast<long double>(type.scale)};
    case Layout::enumeration:
      for (const auto& [number, label] : std::map(type.labels.begin(), type.labels.end())) {
        labels.push_back(label);
      }
      return Capacity::enumeration(std::move(labels));
    default:
      return type.family == "JSON" ? Capacity{.family = Family::json} : Capacity{.name = type.name};
  }
}

}  // namespace

// Only the engines that merge rows by their sorting key make that an identity.
TableOutline outline_clickhouse(const Object& table, const Snapshot& state,
                                const Links& /*links*/) {
  TableOutline outline;
  for (const Object* column : ddl::columns_of(state, table)) {
    const Type type = lockstep::clickhouse::parse_type(column->spec[kType]);
    ColumnOutline& each = outline.columns.emplace_back(
        ColumnOutline{.name = replace_all(column->name.substr(table.name.size() + 1), "\"", ""),
                      .type = column->spec[kType],
                      .holds = capacity_of(type),
                      .takes = capacity_of(type),
                      .not_null = !type.nullable,
                      .fills_itself = true});
    if (type.layout == Layout::string || type.layout == Layout::fixed_string) {
      each.takes.family = Family::binary;
    }
  }
  const std::string& engine = table.spec["engine"];
  if (std::ranges::any_of(
          std::array{"Replacing", "Summing", "Aggregating", "Collapsing", "Coalescing"},
          [&](const char* word) { return contains(engine, word); })) {
    const Tokens tokens = tokenize(table.spec["order_by"], clickhouse::kRules);
    ddl::Cursor cursor(tokens);
    for (const Span item :
         ddl::split_list(cursor.sees("(") ? cursor.take_inside() : cursor.rest())) {
      outline.primary_key.push_back(item.size() == 1 ? item.front().value()
                                                     : std::string(text_of(item)));
    }
  }
  return outline;
}

}  // namespace lockstep::schema::across
