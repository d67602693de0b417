#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline value {

// MySQL's sets and PostgreSQL's hstore, to JSON and back. A reader gives nothing for other text.

// The members of a,b.
std::vector<std::string> read_set(std::string_view text);

// The members of ["a","b"].
std::optional<std::vector<std::string>> read_json_strings(std::string_view json);
std::string write_json_strings(const std::vector<std::string>& members);

std::optional<std::string> hstore_to_json(std::string_view text);
std::optional<std::string> json_to_hstore(std::string_view json);

}  // namespace lockstep::inline value
