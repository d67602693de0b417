#include "engines/postgres/schema/offline/values.h"

#include <algorithm>
#include <limits>

#include "engines/postgres/schema/handler.h"
#include "engines/postgres/schema/type_names.h"

namespace lockstep::schema::postgres::offline {
namespace {

constexpr const char* kVarchar = "character varying";
constexpr const char* kDouble = "double precision";
constexpr const char* kMoment = "timestamp with time zone";

// Each converts to the later ones unasked. -1 for what is no number.
int rank_of(const std::string& type) {
  static const std::vector<std::string> numbers{"smallint", "integer", "bigint",
                                                "numeric",  "real",    kDouble};
  return has(numbers, type) ? static_cast<int>(std::ranges::find(numbers, type) - numbers.begin())
                            : -1;
}

constexpr int kBigint = 2;
constexpr int kNumeric = 3;

bool is_text(const Value& value) {
  return value.type.empty() || value.type == "text" || value.type == kVarchar;
}
bool is_moment(const Value& value) {
  return value.type == "date" || value.type.starts_with("timestamp ");
}

// In `shape`, 9 stands for a digit and f for a small hexadecimal one.
bool has_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char c, char wanted) {
    return wanted == '9' || wanted == 'f' ? is_digit(c) || (wanted == 'f' && c >= 'a' && c <= 'f')
                                          : c == wanted;
  });
}

// Digits as the server would print them again: no spare zero, and digits on both sides of a point.
bool is_tidy_number(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const std::vector<std::string> parts = split(text.substr(is_negative ? 1 : 0), '.');
  const auto is_digits = [](const std::string& part) {
    return !part.empty() && std::ranges::all_of(part, is_digit);
  };
  return !parts.empty() && parts.size() <= 2 && std::ranges::all_of(parts, is_digits) &&
         (parts[0] == "0" || !parts[0].starts_with('0')) &&
         (!is_negative || text.find_first_of("123456789") != std::string::npos);
}

bool prints_as_written(const std::string& text, const std::string& type) {
  if (type == "text" || type == kVarchar || type == "bpchar" || type == "json") {
    return true;
  }
  if (type.ends_with("[]") || type == "jsonb") {
    return text == "{}" || (type == "jsonb" && text == "[]");
  }
  if (const int rank = rank_of(type); rank >= 0) {
    return is_tidy_number(text) && (rank == kNumeric || !contains(text, ".")) &&
           (rank <= kNumeric || text.size() < 6);
  }
  return contains(type, ".") || (type == "date" && has_shape(text, "9999-99-99")) ||
         (type == "timestamp without time zone" && has_shape(text, "9999-99-99 99:99:99")) ||
         (type == "uuid" && has_shape(text, "ffffffff-ffff-ffff-ffff-ffffffffffff"));
}

Value constant(const std::string& text, const std::string& type) {
  if (type == "boolean") {
    const bool is_true = has({"t", "true", "yes", "on", "1"}, to_lower(text));
    prove(is_true || has({"f", "false", "no", "off", "0"}, to_lower(text)));
    return {is_true ? "true" : "false", type};
  }
  prove(prints_as_written(text, type));
  const bool is_bare =
      !text.starts_with('-') && (type == "integer" || (type == "numeric" && contains(text, ".")));
  return {is_bare ? text : enclose(text, '\'') + "::" + type, type};
}

Value binary(const Value& left, std::string_view name, const Value& right, std::string type) {
  return {fmt::format("({} {} {})", left.text, name, right.text), std::move(type)};
}

// Integers of any sizes have operators between them, and so do floats. Other numbers are converted.
Value numeric_operator(const std::string& name, const Value& left, const Value& right,
                       bool compares) {
  const int highest = std::max(rank_of(left.type), rank_of(right.type));
  const int lowest = std::min(rank_of(left.type), rank_of(right.type));
  const auto convert = [&](const Value& value) {
    return highest <= kBigint || rank_of(value.type) > kNumeric
               ? value
               : coerce(value, highest == kNumeric ? "numeric" : kDouble);
  };
  prove(name != "%" || (lowest == highest && highest <= kNumeric));
  const std::string& widest = rank_of(left.type) == highest ? left.type : right.type;
  const std::string result = highest > kNumeric && lowest != highest ? kDouble : widest;
  return binary(convert(left), name, convert(right), compares ? "boolean" : result);
}

Value json_operator(const std::string& name, const Value& left, const Value& right) {
  prove((name == "->" || name == "->>") && (is_text(right) || right.type == "integer"));
  return binary(left, name, is_text(right) ? coerce(right, "text") : right,
                name == "->" ? left.type : "text");
}

}  // namespace

void prove(bool has_rule) {
  if (!has_rule) {
    throw Unproven();
  }
}

std::string unsized(const std::string& type) {
  const size_t open = type.find('(');
  if (open == std::string::npos || contains(type, "\"")) {
    return type;
  }
  const std::string head = type.substr(0, open);
  return (head == "character" ? "bpchar" : head) + type.substr(type.find(')') + 1);
}

Value number_value(const std::string& digits) {
  const auto whole = parse_integer(digits);
  if (!whole) {
    return constant(digits, "numeric");
  }
  prove(*whole != std::numeric_limits<int32_t>::min());
  return constant(digits, *whole == static_cast<int32_t>(*whole) ? "integer" : "bigint");
}

Value coerce(const Value& value, const std::string& type) {
  if (value.type.empty()) {
    return constant(value.text, type);
  }
  if (value.type == type) {
    return value;
  }
  prove((value.type == kVarchar && type == "text") ||
        (rank_of(value.type) >= 0 && rank_of(value.type) < rank_of(type)));
  return {fmt::format("({})::{}", value.text, type), type};
}

Value apply_operator(const std::string& name, const Value& left, const Value& right) {
  const bool compares = has({"=", "<>", "<", "<=", ">", ">="}, name);
  prove(!left.type.empty() || !right.type.empty());
  if (is_text(left) && is_text(right)) {
    prove(compares || has({"||", "~", "~*", "!~", "!~*", "~~", "~~*", "!~~", "!~~*"}, name));
    return binary(coerce(left, "text"), name, coerce(right, "text"),
                  name == "||" ? "text" : "boolean");
  }
  if (left.type == "json" || (left.type == "jsonb" && !compares)) {
    return json_operator(name, left, right);
  }
  const Value first = left.type.empty() ? coerce(left, right.type) : left;
  const Value second = right.type.empty() ? coerce(right, left.type) : right;
  if (rank_of(first.type) >= 0 && rank_of(second.type) >= 0) {
    prove(compares || has({"+", "-", "*", "/", "%"}, name));
    return numeric_operator(name, first, second, compares);
  }
  const bool is_plain =
      has({"boolean", "bpchar", "uuid", "jsonb", "interval", "time without time zone"},
          first.type) ||
      (contains(first.type, ".") && !first.type.ends_with("[]"));
  prove(compares &&
        ((is_plain && first.type == second.type) || (is_moment(first) && is_moment(second))));
  return binary(first, name, second, "boolean");
}

Value apply_function(const std::string& name, const std::vector<Value>& arguments) {
  static const std::map<std::string, std::string> without_arguments{
      {"now", kMoment},
      {"clock_timestamp", kMoment},
      {"statement_timestamp", kMoment},
      {"transaction_timestamp", kMoment},
      {"gen_random_uuid", "uuid"},
      {"random", kDouble}};
  if (arguments.empty()) {
    prove(without_arguments.contains(name));
    return {name + "()", without_arguments.at(name)};
  }
  const Value& first = arguments[0];
  if (name == "timezone" && arguments.size() == 2 && is_text(first) &&
      arguments[1].type == kMoment) {
    return {fmt::format("timezone({}, {})", coerce(first, "text").text, arguments[1].text),
            "timestamp without time zone"};
  }
  prove(arguments.size() == 1);
  if (name == "abs" && rank_of(first.type) >= 0) {
    return {"abs(" + first.text + ')', first.type};
  }
  const bool measures = name == "length" || name == "char_length";
  prove(is_text(first) && (measures || has({"lower", "upper", "btrim", "md5"}, name)));
  return {fmt::format("{}({})", name, coerce(first, "text").text), measures ? "integer" : "text"};
}

// The list becomes an array of the type that it has in common with the left side.
Value apply_in(const std::string& name, const Value& left, const std::vector<Value>& list) {
  if (list.size() == 1) {
    return apply_operator(name, left, list[0]);
  }
  std::string common = left.type;
  for (const Value& item : list) {
    common = rank_of(common) >= 0 && rank_of(item.type) > rank_of(common) ? item.type : common;
  }
  prove(!common.empty() && !common.ends_with("[]") &&
        (common == left.type || rank_of(common) <= kBigint));
  std::vector<std::string> items;
  for (const Value& item : list) {
    items.push_back(coerce(item, common).text);
  }
  apply_operator(name, left, {"", common});  // Proves that the operator is known.
  const std::string array = "ARRAY[" + join(items, ", ") + ']';
  const bool is_cast = common == kVarchar;
  return {fmt::format("({} {} {} ({}))", is_cast ? coerce(left, "text").text : left.text, name,
                      name == "=" ? "ANY" : "ALL", is_cast ? '(' + array + ")::text[]" : array),
          "boolean"};
}

}  // namespace lockstep::schema::postgres::offline
