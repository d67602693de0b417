#include "engines/duckdb/dialect.h"

#include <fmt/format.h>
#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::duckdb {
namespace {

// What is read of these is JSON, from which no cast leads back.
bool has_parts(const ColumnType& type) {
  return type.kind == Kind::array || type.kind == Kind::unknown ||
         (type.kind == Kind::json && type.name != "JSON");
}

}  // namespace

std::string quote_text(std::string_view text) {
  return text.find('\0') == std::string_view::npos ? enclose(text, '\'')
                                                   : "decode(from_hex('" + to_hex(text) + "'))";
}

// A value that the type cannot hold gives NULL, which no row equals.
std::string DuckdbDialect::literal(const Column& column, const Value& value) const {
  if (value.tag == Tag::binary) {
    return "from_hex('" + to_hex(value.bytes) + "')";
  }
  std::string text = to_text(value);
  if (column.type.kind == Kind::text && !column.limited_text) {
    return quote_text(text);
  }
  if (value.is_moment() && text.ends_with(" BC")) {
    text.resize(text.size() - 3);
    text.insert(std::min(text.find_first_of("T "), text.size()), " (BC)");
    text = replace_all(text, "T", " ");
  }
  return fmt::format("TRY_CAST({} AS {})", quote_text(text), column.type.name);
}

bool DuckdbDialect::accepts(const Column& /*column*/, const Value& value) const {
  return value.tag != Tag::text || is_valid_utf8(value.bytes);
}

std::string DuckdbDialect::exact_match(const Column& column,
                                       const std::vector<std::string>& literals) const {
  return fmt::format("encode({}) IN (encode({}))", reference(column), join(literals, "), encode("));
}

// The caller files each row under its own key, so too many rows only cost time.
std::string DuckdbDialect::is_any_of(const Column& column,
                                     const std::vector<std::string>& literals) const {
  return has_parts(column.type) ? "TRUE" : Dialect::is_any_of(column, literals);
}

std::string DuckdbDialect::select_item(const Column& column) const {
  return column.wire_type == kAsText ? "CAST(" + reference(column) + " AS VARCHAR)"
                                     : reference(column);
}

Column DuckdbDialect::walk_column(const Column& column) const {
  if (has_parts(column.type) || column.wire_type == kAsText) {
    throw page_walk_unsupported(column, "no constant is known to spell every " + column.type.name);
  }
  return column;
}

std::string DuckdbDialect::table_name(const TableName& name) const {
  return (name.schema.empty() ? "" : quote_name(database_) + '.') + Dialect::table_name(name);
}

}  // namespace lockstep::duckdb
