#include "engines/trino/dialect.h"

#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "engines/trino/client.h"
#include "value/temporal.h"

namespace lockstep::trino {
namespace {

// Trino has a year 0 and negative years where other engines write BC.
std::string moment_text(Value value) {
  const std::string_view zone = value.tag == Tag::instant ? " UTC" : "";
  value.tag = value.tag == Tag::date ? Tag::date : Tag::timestamp;
  std::string text = to_text(value);
  if (const int64_t year = date_of(value.integer).year; text.ends_with(" BC")) {
    const size_t month = text.find('-');
    text = fmt::format("{}{:04}{}", year < 0 ? "-" : "", -year,
                       text.substr(month, text.size() - month - 3));
  }
  return text + std::string(zone);
}

// No connector can evaluate this, so no collation of the database behind it comes into play.
std::string bytes_of(const Column& column, const std::string& text) {
  return column.type.padded ? "to_utf8(rtrim(CAST(" + text + " AS varchar), ' '))"
                            : "to_utf8(" + text + ")";
}

bool is_bytes(const std::string& literal) { return literal.starts_with("X'"); }

class TrinoDialect : public Dialect {
 public:
  // A constant of the column's own type lets a connector pass the condition on to its index.
  std::string literal(const Column& column, const Value& value) const override {
    if (value.tag == Tag::binary) {
      return "X'" + to_hex(value.bytes) + "'";
    }
    if (column.type.kind == Kind::text && !is_valid_utf8(value.bytes)) {
      // No varchar constant holds such bytes.
      return "X'" + to_hex(column.type.padded ? trim_end(value.bytes, ' ') : value.bytes) + "'";
    }
    if (value.tag == Tag::integer && column.type.kind == Kind::integer) {
      return std::to_string(value.integer);
    }
    const std::string text = quote_text(value.is_moment() ? moment_text(value) : to_text(value));
    if (column.type.kind == Kind::text) {
      return column.type.padded ? "CHAR " + text : text;
    }
    if (column.type.kind == Kind::json || column.type.kind == Kind::array) {
      return fmt::format("TRY_CAST(json_parse({}) AS {})", text, column.type.name);
    }
    if (column.type.name.starts_with("interval")) {
      return "NULL";  // No cast reads an interval's text, so such a key is left to a scan.
    }
    return fmt::format("CAST({} AS {})", text, column.type.name);
  }

  std::string is_any_of(const Column& column,
                        const std::vector<std::string>& literals) const override {
    return column.type.kind == Kind::text && std::ranges::any_of(literals, is_bytes)
               ? "TRUE"
               : Dialect::is_any_of(column, literals);
  }

  std::string exact_match(const Column& column,
                          const std::vector<std::string>& literals) const override {
    std::vector<std::string> bytes;
    for (const std::string& literal : literals) {
      bytes.push_back(is_bytes(literal) ? literal : bytes_of(column, literal));
    }
    return bytes_of(column, reference(column)) + " IN (" + join(bytes, ", ") + ")";
  }

  // Trino compiles a condition into one Java method, whose size is limited.
  size_t most_keys(size_t columns) const override {
    return columns == 1 ? Dialect::most_keys(1) : std::max<size_t>(120 / columns, 1);
  }

  bool nulls_first() const override { return false; }

  // A connector may sort in one collation and filter in another.
  Column walk_column(const Column& column) const override {
    const Kind kind = column.type.kind;
    if (kind == Kind::json || kind == Kind::array || column.type.name.starts_with("interval")) {
      throw page_walk_unsupported(column, "no constant spells every value of " + column.type.name);
    }
    if (kind != Kind::text) {
      return column;
    }
    return {.name = column.name,
            .type = {.kind = Kind::binary, .name = "varbinary"},
            .expression = bytes_of(column, reference(column))};
  }
};

}  // namespace

const Dialect& dialect() {
  static const TrinoDialect instance;
  return instance;
}

}  // namespace lockstep::trino
