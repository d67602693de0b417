#include "engines/mysql/types.h"

#include <mysql.h>

namespace lockstep::mysql {
namespace {

constexpr unsigned kBinaryCharset = 63;
constexpr unsigned kMostFractionDigits = 6;

// MariaDB sends its JSON, UUID and INET types as strings, and names them apart.
std::string_view attribute(const MYSQL_FIELD& field, mariadb_field_attr_t which) {
  MARIADB_CONST_STRING text{};
  mariadb_field_attr(&text, &field, which);
  return {text.str, text.length};
}

ColumnType string_type(const MYSQL_FIELD& field) {
  const std::string_view name = attribute(field, MARIADB_FIELD_ATTR_DATA_TYPE_NAME);
  if (attribute(field, MARIADB_FIELD_ATTR_FORMAT_NAME) == "json") {
    return {.kind = Kind::json, .name = "json"};
  }
  if (!name.empty()) {
    return {.kind = name == "uuid" ? Kind::uuid : Kind::other,
            .name = std::string(name),
            .syntax = syntax_named(name)};
  }
  return field.charsetnr == kBinaryCharset ? ColumnType{.kind = Kind::binary, .name = "binary"}
                                           : ColumnType{.kind = Kind::text, .name = "text"};
}

ColumnType with_fraction(Kind kind, const char* name, const MYSQL_FIELD& field) {
  return {.kind = kind, .name = name, .scale = std::min(field.decimals, kMostFractionDigits)};
}

std::optional<ColumnType> type_of(const MYSQL_FIELD& field) {
  switch (field.type) {
    case MYSQL_TYPE_TINY:
      return {{.kind = field.length == 1 ? Kind::boolean : Kind::integer, .name = "tinyint"}};
    case MYSQL_TYPE_SHORT:
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
    case MYSQL_TYPE_LONGLONG:
    case MYSQL_TYPE_YEAR:
      return {{.kind = Kind::integer, .name = "integer"}};
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL:
      return {{.kind = Kind::decimal, .name = "decimal", .scale = field.decimals}};
    case MYSQL_TYPE_FLOAT:
      return {{.kind = Kind::float32, .name = "float"}};
    case MYSQL_TYPE_DOUBLE:
      return {{.kind = Kind::float64, .name = "double"}};
    case MYSQL_TYPE_BIT:
      return {{.kind = field.length == 1 ? Kind::boolean : Kind::bits,
               .name = "bit",
               .length = field.length}};
    case MYSQL_TYPE_DATE:
      return {{.kind = Kind::date, .name = "date"}};
    case MYSQL_TYPE_DATETIME:
      return with_fraction(Kind::timestamp, "datetime", field);
    case MYSQL_TYPE_TIMESTAMP:
      return with_fraction(Kind::instant, "timestamp", field);
    case MYSQL_TYPE_TIME:
      return with_fraction(Kind::time, "time", field);
    case MYSQL_TYPE_JSON:
      return {{.kind = Kind::json, .name = "json"}};
    case MYSQL_TYPE_NULL:
      return {{.kind = Kind::unknown, .name = "null"}};
    case MYSQL_TYPE_VARCHAR:
    case MYSQL_TYPE_ENUM:
    case MYSQL_TYPE_SET:
    case MYSQL_TYPE_TINY_BLOB:
    case MYSQL_TYPE_MEDIUM_BLOB:
    case MYSQL_TYPE_LONG_BLOB:
    case MYSQL_TYPE_BLOB:
    case MYSQL_TYPE_VAR_STRING:
    case MYSQL_TYPE_STRING:
      return string_type(field);
    default:
      return std::nullopt;
  }
}

}  // namespace

Column column_of(const MYSQL_FIELD& field) {
  Column column{.name = std::string(field.name, field.name_length),
                .nullable = (field.flags & NOT_NULL_FLAG) == 0};
  if (auto type = type_of(field)) {
    column.type = std::move(*type);
    column.wire_type = (field.flags & (ENUM_FLAG | SET_FLAG)) != 0 ? by_ordinal : by_kind;
    if ((field.flags & SET_FLAG) != 0 && column.type.kind == Kind::text) {
      column.type.syntax = Syntax::set;
    }
  } else {
    column.type.name = field.type == MYSQL_TYPE_GEOMETRY ? "geometry" : "vector";
    column.type.syntax = field.type == MYSQL_TYPE_GEOMETRY ? Syntax::mysql_geometry : Syntax::none;
    column.wire_type = as_hex;
  }
  column.loose_equality = column.type.kind == Kind::text;
  return column;
}

}  // namespace lockstep::mysql
