#pragma once

#include "engines/clickhouse/schema/syntax/cursor.h"

// Expressions, queries and types. Each function reads one and returns its canonical form: every
// operator as the function that the server makes of it, and every alias resolved.
namespace lockstep::schema::clickhouse {

using Texts = std::vector<std::string>;

struct Expression {
  enum class Kind { name, number, string, call, other };

  Kind kind = Kind::other;
  std::string text;
  std::string head;  // A call's function, a name without its qualifiers, or a string's value.
  Texts arguments;
  std::string alias;

  bool is_call(std::string_view function) const { return kind == Kind::call && head == function; }
};

// expression.cpp
Expression read_expression(Cursor& in);
Expression read_aliased(Cursor& in, bool without_as = false);
bool starts_alias(const Cursor& in);  // One without AS.
Texts read_expressions(Cursor& in);
Expression read_until_in(Cursor& in);  // Stops before a comparison.

// operands.cpp
Expression read_operand(Cursor& in);
Expression make_string(std::string value);
Expression make_interval(std::string_view unit, const Expression& count);
std::string interval_unit(const Token& token);  // "day" for DAYS; empty if it is no unit.

// calls.cpp
Expression read_call(Cursor& in);
Expression make_call(std::string function, Texts arguments);
Expression make_cast(const std::string& value, const std::string& type);

// functions.cpp: one name for all the spellings of a function.
std::string function_name(std::string_view written);

// arguments.cpp: NAME[(ARGUMENTS)], of a table engine or a table function.
Expression read_engine(Cursor& in);
bool is_secret_name(std::string_view name);
Expression hide_secret(Cursor& in, Expression value);  // The value that was just read.
Expression hide_in_url(Cursor& in, Expression value);  // The same, in USER:PASSWORD@HOST.

// query.cpp
struct Query {
  std::string text;
  Texts outputs;  // The names of its columns, with any * as it stands.
};
bool starts_query(const Cursor& in, size_t ahead = 0);
Query read_query(Cursor& in);
std::string read_window(Cursor& in);

struct Setting {
  std::string text;
  std::string canonical;
};
using Settings = std::map<std::string, Setting, std::less<>>;
Settings read_settings(Cursor& in);
std::string canonical_text(const Settings& settings);

// types.cpp
struct Type {
  std::string name;
  Texts arguments;

  std::string text() const;
};
Type read_type(Cursor& in);
Type parse_type(std::string_view text);

}  // namespace lockstep::schema::clickhouse
