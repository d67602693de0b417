#pragma once

#include <string>

#include <utility>
#include <vector>
#include "value/value.h"

namespace lockstep::inline value {

// Appends one element of an array or object that an engine gives as JSON text: a number or a
// boolean as such, and any other value as a string. No two strings become one.
void append_json_scalar(const Value& scalar, std::string& out);

// Appends a map whose keys and values are JSON already. It is an object, unless it holds a key
// twice: an object could lose one of them, so such a map is a list of pairs.
void append_json_map(const std::vector<std::pair<std::string, std::string>>& entries,
                     std::string& out);

}  // namespace lockstep::inline value
