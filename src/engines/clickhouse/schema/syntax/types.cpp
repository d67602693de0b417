#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/grammar.h"

namespace lockstep::schema::clickhouse {
namespace {

// The spellings that system.data_type_families lists, by family. A further word, as in CHARACTER
// VARYING or INT UNSIGNED, is read apart.
const std::unordered_map<std::string, std::string>& families() {
  static const auto all = [] {
    constexpr auto kSpellings = std::to_array<std::pair<const char*, const char*>>({
        {"Int8", "TINYINT INT1 BYTE"},
        {"Int16", "SMALLINT"},
        {"Int32", "INT INTEGER MEDIUMINT"},
        {"Int64", "BIGINT SIGNED"},
        {"UInt16", "YEAR"},
        {"UInt64", "UNSIGNED BIT SET"},
        {"Float32", "FLOAT REAL SINGLE"},
        {"Float64", "DOUBLE"},
        {"Decimal", "DECIMAL DEC NUMERIC FIXED"},
        {"Decimal32", "DECIMAL32"},
        {"Decimal64", "DECIMAL64"},
        {"Decimal128", "DECIMAL128"},
        {"Decimal256", "DECIMAL256"},
        {"Bool", "BOOL BOOLEAN"},
        {"String",
         "CHAR CHARACTER NCHAR NATIONAL VARCHAR VARCHAR2 NVARCHAR TEXT TINYTEXT MEDIUMTEXT "
         "LONGTEXT "
         "BLOB TINYBLOB MEDIUMBLOB LONGBLOB CLOB BYTEA VARBINARY"},
        {"FixedString", "BINARY"},
        {"Date", "DATE"},
        {"Date32", "DATE32"},
        {"DateTime", "DATETIME DATETIME32 TIMESTAMP"},
        {"DateTime64", "DATETIME64"},
        {"Time", "TIME"},
        {"Time64", "TIME64"},
        {"Enum", "ENUM"},
        {"JSON", "JSON"},
        {"IPv4", "INET4"},
        {"IPv6", "INET6"},
        {"Geometry", "GEOMETRY"},
    });
    std::unordered_map<std::string, std::string> found;
    for (const auto& [family, spellings] : kSpellings) {
      for (const std::string& spelling : split(spellings, ' ')) {
        found.emplace(spelling, family);
      }
    }
    return found;
  }();
  return all;
}

constexpr std::string_view kFurtherWords = "VARYING LARGE OBJECT PRECISION";

std::string read_family(Cursor& in) {
  const bool is_national = in.at("NATIONAL");
  std::string name = in.name();
  if (const auto found = families().find(to_upper(name)); found != families().end()) {
    name = found->second;
  }
  if (is_national) {
    in.next();
  }
  while (in.peek().kind == Token::Kind::word && is_one_of(in.peek(), kFurtherWords)) {
    name = in.next().is("PRECISION") ? name : "String";
  }
  return name;
}

// Members are numbered on from the last number given, and stored in the order of their numbers.
Type read_enum(Cursor& in, std::string name) {
  std::vector<std::pair<int64_t, std::string>> members;
  int64_t number = 0;
  do {
    std::string label = string_literal(in.string());
    ++number;
    if (in.accept("=")) {
      const size_t start = in.position();
      number = parse_integer(read_expression(in).text).value_or(INT64_MAX);
      if (number < INT16_MIN || number > INT16_MAX) {
        in.move_to(start);
        in.fail("a number of 16 bits");
      }
    }
    members.emplace_back(number, std::move(label));
  } while (in.accept(",") && !in.at(")"));
  std::ranges::sort(members);
  if (name == "Enum") {
    name += members.front().first < INT8_MIN || members.back().first > INT8_MAX ? "16" : "8";
  }
  Type type{.name = std::move(name)};
  for (const auto& [value, label] : members) {
    type.arguments.push_back(fmt::format("{} = {}", label, value));
  }
  return type;
}

std::string read_argument(Cursor& in, const Type& type) {
  if (!in.peek().is_name()) {
    return read_expression(in).text;
  }
  if (type.name.ends_with("AggregateFunction") &&
      (type.arguments.empty() || is_digit(type.arguments.back()[0]))) {
    return in.peek(1).is("(") ? read_call(in).text : function_name(in.name());
  }
  if (in.peek(1).is("=")) {
    const std::string name = in.name();
    in.next();
    return name + " = " + read_expression(in).text;
  }
  if (type.name == "JSON" && in.accept("SKIP")) {
    return "SKIP " + (in.accept("REGEXP") ? "REGEXP " + string_literal(in.string())
                                          : sql_name(in.dotted_name()));
  }
  if (is_listed(type.name, "Tuple Nested JSON") &&
      (in.peek(1).is(".") || (in.peek(1).is_name() && !is_one_of(in.peek(1), kFurtherWords) &&
                              !is_one_of(in.peek(1), "SIGNED UNSIGNED")))) {
    const std::string name = sql_name(in.dotted_name());
    return name + ' ' + read_type(in).text();
  }
  return read_type(in).text();
}

void settle_decimal(Type& type) {
  const std::string bits = type.name.substr(std::string_view("Decimal").size());
  type.name = "Decimal";
  if (!bits.empty()) {
    type.arguments.insert(type.arguments.begin(), bits == "32"    ? "9"
                                                  : bits == "64"  ? "18"
                                                  : bits == "128" ? "38"
                                                                  : "76");
  }
  if (type.arguments.empty()) {
    type.arguments.emplace_back("10");
  }
  if (type.arguments.size() == 1) {
    type.arguments.emplace_back("0");
  }
}

// Fills in the default arguments, and removes those that mean nothing.
void settle(Type& type) {
  Texts& arguments = type.arguments;
  if (is_listed(type.name, "Decimal Decimal32 Decimal64 Decimal128 Decimal256")) {
    settle_decimal(type);
  } else if (type.name == "DateTime64" || type.name == "Time64") {
    if (arguments.empty()) {
      arguments.emplace_back("3");
    }
  } else if (arguments.empty()) {
    return;
  } else if (is_listed(type.name,
                       "String Int8 Int16 Int32 Int64 UInt8 UInt16 UInt32 UInt64 "
                       "Float32 Float64")) {
    arguments.clear();
  } else if (is_listed(type.name, "DateTime Time") && is_digit(arguments[0][0])) {
    type.name += arguments[0] == "0" ? "" : "64";
    std::erase(arguments, "0");
  } else if (type.name == "AggregateFunction" && arguments[0] == "1") {
    arguments.erase(arguments.begin());  // The current version of the state's format.
  } else if (is_listed(type.name, "Variant JSON Dynamic")) {
    for (const char* usual :
         {"max_types = 32", "max_dynamic_types = 32", "max_dynamic_paths = 1024"}) {
      std::erase(arguments, usual);
    }
    std::ranges::sort(arguments);
  }
}

}  // namespace

std::string Type::text() const {
  return arguments.empty() ? name : name + '(' + join(arguments, ", ") + ')';
}

Type read_type(Cursor& in) {
  const Cursor::Nesting nesting(in);
  if (!in.peek().is_name()) {
    in.fail("a type");
  }
  Type type{.name = read_family(in)};
  if (in.accept("(")) {
    if (type.name.starts_with("Enum")) {
      type = read_enum(in, type.name);
    }
    while (!in.accept(")")) {
      type.arguments.push_back(read_argument(in, type));
      if (!in.at(")") && !in.accept(",")) {
        in.fail("',' or ')'");
      }
    }
  }
  if (type.name.starts_with("Int") && !in.accept("SIGNED") && in.accept("UNSIGNED")) {
    type.name.insert(0, "U");
  }
  settle(type);
  return type;
}

Type parse_type(std::string_view text) { return read_whole(text, read_type); }

}  // namespace lockstep::schema::clickhouse
