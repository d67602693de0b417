#include "engines/postgres/dialect.h"

#include <nlohmann/json.hpp>

#include <utility>
#include "base/text.h"
#include "base/utf8.h"
#include "engines/postgres/client.h"
#include "engines/postgres/types.h"

namespace lockstep::postgres {
namespace {

// Turns an array's JSON back into PostgreSQL's literal. SAX, so that numbers keep their digits.
class ArrayLiteral : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit ArrayLiteral(std::string_view json) {
    if (!nlohmann::json::sax_parse(json, this)) {
      text_ = json;
    }
  }

  std::string text() const {
    std::string bounds;
    for (size_t i = 0; i < lower_bounds_.size() && i < sizes_.size(); ++i) {
      bounds += fmt::format("[{}:{}]", lower_bounds_[i], lower_bounds_[i] + sizes_[i] - 1);
    }
    return bounds.empty() ? text_ : bounds + '=' + text_;
  }

  bool null() override { return element("NULL"); }
  bool boolean(bool truth) override { return element(truth ? "1" : "0"); }
  bool number_integer(int64_t number) override { return element(std::to_string(number)); }
  bool number_unsigned(uint64_t number) override { return element(std::to_string(number)); }
  bool number_float(double /*rounded*/, const std::string& text) override { return element(text); }
  bool string(std::string& text) override {
    return element('"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"');
  }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool start_object(size_t /*size*/) override { return text_.empty(); }
  bool end_object() override { return true; }
  bool key(std::string& name) override {
    in_bounds_ = name == "lower_bounds";
    return in_bounds_ || name == "elements";
  }
  bool start_array(size_t /*size*/) override {
    if (!in_bounds_) {
      element("{");
      sizes_.resize(std::max(sizes_.size(), ++depth_));
      sizes_[depth_ - 1] = 0;
    }
    return true;
  }
  bool end_array() override {
    if (!in_bounds_) {
      text_ += '}';
      --depth_;
    }
    return true;
  }
  bool parse_error(size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  bool element(const std::string& text) {
    if (in_bounds_) {
      lower_bounds_.push_back(parse_integer(text).value_or(1));
    } else {
      text_ += (depth_ > 0 && sizes_[depth_ - 1]++ > 0 ? "," : "") + text;
    }
    return true;
  }

  std::string text_;
  std::vector<int64_t> lower_bounds_;
  std::vector<int64_t> sizes_;
  size_t depth_ = 0;
  bool in_bounds_ = false;
};

// A constant that is safe on a terminal and in a script whose line ends may be converted.
std::string visible_constant(std::string_view text) {
  if (printable(text) == text || !is_valid_utf8(text)) {
    return quote_text(text);
  }
  std::string constant = "E'";
  while (!text.empty()) {
    const CodePoint character = first_code_point(text);
    if (is_invisible(character.value) || character.value == '\\' || character.value == '\'') {
      for (const char byte : text.substr(0, character.size)) {
        constant += "\\x" + to_hex({&byte, 1});
      }
    } else {
      constant += text.substr(0, character.size);
    }
    text.remove_prefix(character.size);
  }
  return constant + '\'';
}

bool fits_integer(const std::string& type, int64_t number) {
  return type == "bigint" || (type == "integer" && std::in_range<int32_t>(number)) ||
         (type == "smallint" && std::in_range<int16_t>(number));
}

class PostgresDialect : public Dialect {
 public:
  // A quoted constant takes the type of the column beside it, and so meets its index.
  std::string literal(const Column& column, const Value& value) const override {
    if (value.tag == Tag::boolean) {
      return value.integer != 0 ? "'1'" : "'0'";
    }
    const bool is_array = column.type.kind == Kind::array;
    std::string constant =
        visible_constant(is_array ? ArrayLiteral(value.bytes).text() : to_text(value));
    if (column.wire_type == money) {
      return constant + (is_array ? "::numeric[]::money[]" : "::numeric::money");
    }
    return column.type.kind == Kind::other ? constant + "::" + column.type.name : constant;
  }

  bool accepts(const Column& column, const Value& value) const override {
    if (column.type.kind == Kind::integer) {
      return value.tag == Tag::integer && fits_integer(column.type.name, value.integer);
    }
    return value.tag != Tag::text ||
           (column.wire_type != enum_label && is_valid_utf8(value.bytes) &&
            value.bytes.find('\0') == std::string_view::npos &&
            (!column.limited_text || count_code_points(value.bytes) == value.bytes.size()));
  }

  // IS NULL is also true of a composite whose fields are all NULL.
  std::string is_null(const Column& column) const override {
    return reference(column) +
           (column.type.kind == Kind::other ? " IS NOT DISTINCT FROM NULL" : " IS NULL");
  }

  std::string exact_match(const Column& column,
                          const std::vector<std::string>& literals) const override {
    return fmt::format(R"(pg_catalog.concat({}) COLLATE "C" IN ({}))", reference(column),
                       join(literals, ", "));
  }

  std::string select_item(const Column& column) const override {
    std::string name = reference(column);
    const std::string_view brackets = column.type.kind == Kind::array ? "[]" : "";
    if (column.wire_type == money) {
      return fmt::format("{}::numeric{}", name, brackets);
    }
    if (column.wire_type != as_text) {
      return name;
    }
    // A cast to text is not always the type's own text, and IS NULL looks inside a composite.
    return brackets.empty()
               ? fmt::format(
                     "CASE pg_catalog.num_nulls({0}) WHEN 0 THEN pg_catalog.concat({0}) END", name)
               : name + "::text[]";
  }

  bool nulls_first() const override { return false; }

  Column walk_column(const Column& column) const override {
    if (column.type.kind == Kind::json && column.wire_type != jsonb) {
      throw page_walk_unsupported(column, "json has no order");
    }
    return column;
  }
};

}  // namespace

const Dialect& dialect() {
  static const PostgresDialect instance;
  return instance;
}

}  // namespace lockstep::postgres
