#pragma once

#include <exception>
#include <string>
#include <vector>

// How the server types and prints constants, operators and functions.
namespace lockstep::schema::postgres::offline {

// Thrown where no rule applies.
struct Unproven : std::exception {};

void prove(bool has_rule);

struct Value {
  std::string text;  // As the server prints it; for a constant without a type, its content.
  std::string type;  // Without a modifier; empty for such a constant.
};

// "character varying" for "character varying(255)".
std::string unsized(const std::string& type);

// `digits` may have a sign and a point.
Value number_value(const std::string& digits);

// `value` converted as the server does unasked. Only an enum has a dot in `type`.
Value coerce(const Value& value, const std::string& type);

Value apply_operator(const std::string& name, const Value& left, const Value& right);
Value apply_function(const std::string& name, const std::vector<Value>& arguments);

// IN, with `name` "=", and NOT IN, with "<>". The list holds constants.
Value apply_in(const std::string& name, const Value& left, const std::vector<Value>& list);

}  // namespace lockstep::schema::postgres::offline
