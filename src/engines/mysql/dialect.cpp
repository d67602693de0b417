#include "engines/mysql/dialect.h"

#include "base/text.h"
#include "base/utf8.h"
#include "engines/mysql/charsets.h"
#include "engines/mysql/client.h"
#include "engines/mysql/types.h"

namespace lockstep::mysql {
namespace {

// Only a number with an exponent is read as a double. A float is compared as its exact widening.
std::string exact_double(double number) {
  const std::string text = to_text(Value::of_double(number));
  if (!is_digit(text.back())) {
    return quote_text(text);
  }
  return contains(text, "e") ? text : text + "e0";
}

class MysqlDialect : public Dialect {
 public:
  std::string quote_name(std::string_view name) const override { return mysql::quote_name(name); }

  std::string literal(const Column& column, const Value& value) const override {
    switch (value.tag) {
      case Tag::boolean:
      case Tag::integer:
        return std::to_string(value.integer);
      case Tag::decimal:
        return is_plain_number(value.bytes) ? to_text(value) : quote_text(value.bytes);
      case Tag::float32:
      case Tag::float64:
        return exact_double(value.real);
      case Tag::binary:
        return "x'" + to_hex(value.bytes) + "'";
      case Tag::instant: {  // The session is in UTC.
        Value wall = value;
        wall.tag = Tag::timestamp;
        return quote_text(to_text(wall));
      }
      default:
        return stray_literal(column, value).value_or(text_literal(column, to_text(value)));
    }
  }

  bool accepts(const Column& column, const Value& value) const override {
    return value.tag != Tag::text ||
           (is_valid_utf8(value.bytes) &&
            (!column.limited_text || count_code_points(value.bytes) == value.bytes.size()));
  }

  std::string exact_match(const Column& column,
                          const std::vector<std::string>& literals) const override {
    return same_text(column, literals);
  }

  std::string is_any_of(const Column& column,
                        const std::vector<std::string>& literals) const override {
    return may_miss_twin(column, literals) ? "TRUE" : Dialect::is_any_of(column, literals);
  }

  std::string select_item(const Column& column) const override {
    if (!column.stray_charset.empty()) {
      return unicode_text(column);
    }
    return column.wire_type == as_hex ? "HEX(" + reference(column) + ")" : reference(column);
  }

  bool nulls_first() const override { return true; }

  Column walk_column(const Column& column) const override {
    if (column.wire_type == by_ordinal) {
      return {.name = column.name,
              .type = {.kind = Kind::integer},
              .nullable = column.nullable,
              .expression = "CAST(" + reference(column) + " AS UNSIGNED)"};
    }
    if (column.type.kind == Kind::json || column.wire_type == as_hex) {
      throw page_walk_unsupported(column, "MySQL does not sort " + column.type.name + " exactly");
    }
    return walk_text(column);
  }

  // InnoDB's longest index key. Its collation weights fit the session's max_sort_length.
  size_t longest_sorted_string() const override { return 3072; }

 private:
  static bool is_plain_number(std::string_view text) {
    return text.find_first_not_of("0123456789.", text.starts_with('-') ? 1 : 0) ==
           std::string_view::npos;
  }

  static std::string text_literal(const Column& column, const std::string& text) {
    if (column.type.kind == Kind::bits && text.find_first_not_of("01") == std::string::npos) {
      return "(b'" + text + "' + 0)";
    }
    return column.wire_type == as_hex ? "UNHEX(" + quote_text(text) + ")" : quote_text(text);
  }
};

}  // namespace

const Dialect& dialect() {
  static const MysqlDialect instance;
  return instance;
}

}  // namespace lockstep::mysql
