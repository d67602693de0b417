#pragma once

#include <string>
#include <string_view>

namespace lockstep::postgres {

// PostgreSQL's text for an array, with commas between the elements, from the JSON that reading one
// gives. Any other text is returned as it is.
std::string array_literal(std::string_view text);

}  // namespace lockstep::postgres
