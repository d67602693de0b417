#include "schema/across/outline.h"
#include "base/text.h"
#include "engines/postgres/schema/engine.h"
#include "engines/postgres/schema/names.h"
#include "engines/postgres/schema/tokens.h"
#include "schema/ddl/names.h"

namespace lockstep::schema::across {
namespace {

using Family = Capacity::Family;
using postgres::tokenize;

Capacity number_capacity(const TypeName& type) {
  if (type.is({"numeric"})) {
    return type.arguments.empty() ? Capacity{.family = Family::exact}
                                  : Capacity::decimal(type.number(0, 0), type.number(1, 0));
  }
  if (type.is({"real", "double"})) {
    return {.family = Family::approximate, .digits = type.is({"real"}) ? 24.0L : 53.0L};
  }
  return type.is({"boolean"}) ? Capacity::integer(1, false)
                              : Capacity::integer(type.is({"smallint"}) ? 16
                                                  : type.is({"bigint"}) ? 64
                                                                        : 32,
                                                  true);
}

Capacity capacity_of(const std::string& written, const Snapshot& state) {
  const std::string name = postgres::for_display(written);
  if (const Object* enumeration = state.find(make_id(kEnum, name))) {
    return Capacity::enumeration(ddl::names_in(tokenize(enumeration->spec["labels"])));
  }
  if (const Object* domain = state.find(make_id(postgres::kDomain, name));
      domain != nullptr && domain->spec[kType] != written) {
    return capacity_of(domain->spec[kType], state);
  }
  if (written.ends_with(".citext")) {
    return {.family = Family::text};
  }
  const TypeName type(written);
  if (written.ends_with(']')) {
    return {.name = written};
  }
  if (type.is({"numeric", "real", "double", "boolean", "smallint", "integer", "bigint"})) {
    return number_capacity(type);
  }
  if (type.is({"text", "varchar", "char", "character", "bpchar"})) {
    return {.family = Family::text, .characters = type.number(0, kUnlimited)};
  }
  // The types reach further, but the years that SQL defines are those that rows hold.
  const bool zoned = type.name.ends_with("tz") || contains(type.suffix, "with time zone");
  if (type.is({"date", "timestamp", "timestamptz"})) {
    return {.family = type.is({"date"}) ? Family::date : Family::timestamp,
            .least = 0,
            .most = 9999,
            .digits = type.number(0, 6),
            .zoned = zoned};
  }
  if (type.is({"time", "timetz"})) {
    return {.family = Family::time,
            .least = 0,
            .most = 24,
            .digits = type.number(0, 6),
            .zoned = zoned};
  }
  if (type.is({"json", "jsonb", "uuid", "bytea"})) {
    return {.family = type.is({"uuid"})    ? Family::uuid
                      : type.is({"bytea"}) ? Family::binary
                                           : Family::json};
  }
  return {.name = written};
}

}  // namespace

TableOutline outline_postgres(const Object& table, const Snapshot& state, const Links& links) {
  TableOutline outline;
  for (const Object* column : ddl::columns_of(state, table)) {
    const Capacity capacity = capacity_of(column->spec[kType], state);
    outline.columns.push_back(
        {.name = ddl::own_name(column->name),
         .type = column->spec[kType],
         .holds = capacity,
         .takes = capacity,
         .not_null = column->spec.has("not_null"),
         .fills_itself = column->spec.has("generated") ||
                         state.find(make_id(postgres::kDefault, column->name)) != nullptr ||
                         state.find(make_id(postgres::kIdentity, column->name)) != nullptr,
         .ignores_case = column->spec[kType].ends_with("citext")});
  }
  for (const Object* part : links.children(table.id())) {
    const Tokens tokens = tokenize(part->spec["definition"]);
    ddl::Cursor cursor(tokens);
    const bool is_primary = cursor.sees("PRIMARY KEY");
    const bool is_unique =
        cursor.sees("UNIQUE") || cursor.sees("CREATE UNIQUE") || part->spec.has("unique");
    cursor.take_until({"("});
    Key key = ddl::names_in(cursor.take_inside());
    if (is_primary) {
      outline.primary_key = std::move(key);
    } else if (is_unique && !cursor.skip_past("WHERE")) {
      outline.unique_keys.push_back(std::move(key));
    }
  }
  return outline;
}

}  // namespace lockstep::schema::across
