#include "schema/across/outline.h"
#include "base/text.h"
#include "engines/sqlite/schema/catalog.h"
#include "engines/sqlite/schema/engine.h"
#include "engines/sqlite/types.h"

namespace lockstep::schema::across {
namespace {

using Family = Capacity::Family;

constexpr long double kExactDigits = 15;  // Those that survive being stored as a real.

// SQLite enforces no length or precision, and keeps what is not a number as it comes.
ColumnOutline outline_type(const std::string& declared) {
  const TypeName type(declared);
  const Capacity real{.family = Family::approximate, .digits = 53};
  const Capacity anything{.family = Family::binary};
  switch (lockstep::sqlite::declared_column("", declared).type.kind) {
    case Kind::boolean:
      return {.holds = Capacity::integer(1, false), .takes = Capacity::integer(64, true)};
    case Kind::integer:
      return {.holds = Capacity::integer(64, true), .takes = Capacity::integer(64, true)};
    case Kind::decimal:
      return {.holds = Capacity::decimal(type.number(0, kUnlimited),
                                         type.number(1, type.arguments.empty() ? kExactDigits : 0)),
              .takes = type.number(0, kUnlimited) <= kExactDigits
                           ? Capacity::decimal(kExactDigits, type.number(1, 0))
                           : real};
    case Kind::float32:
    case Kind::float64:
      return {.holds = real, .takes = real};
    case Kind::text:
      return {.holds = {.family = Family::text, .characters = type.number(0, kUnlimited)},
              .takes = anything};
    case Kind::uuid:
      return {.holds = {.family = Family::uuid}, .takes = anything};
    case Kind::json:
      return {.holds = {.family = Family::json}, .takes = anything};
    case Kind::date:
      return {.holds = {.family = Family::date, .least = 0, .most = 9999}, .takes = anything};
    case Kind::timestamp:
    case Kind::instant:
      return {.holds = {.family = Family::timestamp, .least = 0, .most = 9999, .digits = 6},
              .takes = anything};
    case Kind::time:
      return {.holds = {.family = Family::time, .least = 0, .most = 24, .digits = 6},
              .takes = anything};
    default:
      return {.holds = anything, .takes = anything};
  }
}

}  // namespace

TableOutline outline_sqlite(const Object& table, const Snapshot& state, const Links& links) {
  TableOutline outline;
  for (const Object* column : ddl::columns_of(state, table)) {
    const Spec& spec = column->spec;
    ColumnOutline& each = outline.columns.emplace_back(outline_type(spec[kType]));
    each.name = ddl::own_name(column->name);
    each.type = spec[kType];
    each.not_null = spec.has(ddl::kNotNull);
    each.fills_itself =
        spec.has(ddl::kDefault) || spec.has(ddl::kGenerated) || spec.has(sqlite::kRowid);
    each.ignores_case = contains(to_lower(spec[ddl::kCollation]), "nocase");
  }
  for (const Object* part : links.children(table.id())) {
    const Tokens tokens = sqlite::tokenize(part->spec[ddl::kDefinition]);
    const ddl::Cursor cursor(tokens);
    if (cursor.sees("PRIMARY KEY")) {
      outline.primary_key = sqlite::key_columns(*part);
    } else if (cursor.sees("UNIQUE") ||
               (cursor.sees("CREATE UNIQUE") && !ddl::Cursor(tokens).skip_past("WHERE"))) {
      outline.unique_keys.push_back(sqlite::key_columns(*part));
    }
  }
  return outline;
}

}  // namespace lockstep::schema::across
