#include "engines/postgres/types.h"

#include <algorithm>
#include <array>

namespace lockstep::postgres {
namespace {

struct BuiltIn {
  uint32_t oid;
  const char* name;
  Kind kind;
  Wire wire = by_kind;
};

constexpr uint32_t kBlankPadded = 1042;
constexpr uint32_t kBit = 1560;

// These object ids are fixed in PostgreSQL's pg_type.dat.
constexpr std::array kBuiltIns{
    BuiltIn{16, "boolean", Kind::boolean},
    BuiltIn{17, "bytea", Kind::binary},
    BuiltIn{18, "\"char\"", Kind::text, as_text},
    BuiltIn{19, "name", Kind::text},
    BuiltIn{20, "bigint", Kind::integer},
    BuiltIn{21, "smallint", Kind::integer},
    BuiltIn{23, "integer", Kind::integer},
    BuiltIn{25, "text", Kind::text},
    BuiltIn{26, "oid", Kind::integer, as_text},
    BuiltIn{114, "json", Kind::json},
    BuiltIn{700, "real", Kind::float32},
    BuiltIn{701, "double precision", Kind::float64},
    BuiltIn{790, "money", Kind::decimal, money},
    BuiltIn{kBlankPadded, "character", Kind::text},
    BuiltIn{1043, "character varying", Kind::text},
    BuiltIn{1082, "date", Kind::date},
    BuiltIn{1083, "time", Kind::time},
    BuiltIn{1114, "timestamp", Kind::timestamp},
    BuiltIn{1184, "timestamptz", Kind::instant},
    BuiltIn{1266, "timetz", Kind::time, as_text},
    BuiltIn{kBit, "bit", Kind::bits, as_text},
    BuiltIn{1562, "bit varying", Kind::bits, as_text},
    BuiltIn{1700, "numeric", Kind::decimal},
    BuiltIn{2950, "uuid", Kind::uuid},
    BuiltIn{3802, "jsonb", Kind::json, jsonb},
};

// The modifiers of strings and of numeric count a four-byte header.
void apply_modifier(int modifier, ColumnType& type) {
  constexpr int kHeader = 4;
  if (type.kind >= Kind::timestamp && type.kind <= Kind::time) {
    type.scale = modifier < 0 ? 6 : modifier;
  }
  if (modifier < 0) {
    return;
  }
  if (type.kind == Kind::decimal) {
    type.scale = (((modifier - kHeader) & 0x7FF) ^ 0x400) - 0x400;  // Eleven bits, signed.
    type.name += fmt::format("({},{})", (modifier - kHeader) >> 16, *type.scale);
  } else if (type.scale) {
    type.name += fmt::format("({})", modifier);
  } else {
    type.length = modifier - (type.kind == Kind::text ? kHeader : 0);
    type.name += fmt::format("({})", *type.length);
  }
}

Column built_in_column(const BuiltIn& known, int modifier) {
  Column column{.type = {.kind = known.kind, .name = known.name}, .wire_type = known.wire};
  apply_modifier(modifier, column.type);
  column.type.padded = known.oid == kBlankPadded;
  column.loose_equality = known.oid == kBlankPadded && modifier < 0;
  if (known.oid == kBit && modifier == 1) {
    column.type.kind = Kind::boolean;
    column.wire_type = single_bit;
  }
  return column;
}

}  // namespace

Column TypeCatalog::column_of(uint32_t type, int modifier) {
  if (const auto* known = std::ranges::find(kBuiltIns, type, &BuiltIn::oid);
      known != kBuiltIns.end()) {
    return built_in_column(*known, modifier);
  }
  const Definition& definition = define(type);
  if (definition.base != 0) {
    return column_of(definition.base, definition.base_modifier);
  }
  Column column{.type = {.name = definition.name}};
  if (definition.element != 0) {
    Column element = column_of(definition.element, modifier);
    // The elements of an array of a domain over an array are read as their text.
    if (element.type.kind == Kind::array) {
      element = {.type = {.name = element.type.name}, .wire_type = as_text};
    }
    column.type.kind = Kind::array;
    column.type.element = std::make_shared<ColumnType>(std::move(element.type));
    column.wire_type = element.wire_type;
  } else if (definition.is_enum || definition.name == "citext" ||
             definition.name.ends_with(".citext")) {
    column.type.kind = Kind::text;
    column.loose_equality = !definition.is_enum;
    column.limited_text = definition.is_enum;
    column.wire_type = definition.is_enum ? enum_label : by_kind;
  } else {
    column.wire_type = as_text;
    column.type.syntax = syntax_named(definition.name);
  }
  return column;
}

const TypeCatalog::Definition& TypeCatalog::define(uint32_t type) {
  if (const auto found = definitions_.find(type); found != definitions_.end()) {
    return found->second;
  }
  // Types such as point have an element type too, but are not that type's array.
  const Result row = client_.query(
      "SELECT pg_catalog.format_type(t.oid, NULL), t.typbasetype, t.typtypmod, e.oid, "
      "t.typtype = 'e' FROM pg_catalog.pg_type t "
      "LEFT JOIN pg_catalog.pg_type e ON e.oid = t.typelem AND e.typarray = t.oid WHERE t.oid = $1",
      {std::to_string(type)});
  if (row.rows() != 1) {
    throw make_error("DATA_CHANGED", "a column's type changed during the run; run again");
  }
  return definitions_[type] = {.name = row.text(0, 0),
                               .base = static_cast<uint32_t>(row.integer(0, 1)),
                               .base_modifier = static_cast<int>(row.integer(0, 2)),
                               .element = static_cast<uint32_t>(row.integer(0, 3)),
                               .is_enum = row.boolean(0, 4)};
}

}  // namespace lockstep::postgres
