#pragma once

#include <string>

#include "value/value.h"

namespace lockstep::inline value {

// Appends one element of an array or object that an engine gives as JSON text: a number or a
// boolean as such, and any other value as a string. No two strings become one.
void append_json_scalar(const Value& scalar, std::string& out);

}  // namespace lockstep::inline value
