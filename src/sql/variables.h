#pragma once

#include <functional>
#include <optional>
#include <string>

namespace lockstep::inline sql {

// Puts what `constant_for` gives in place of each ${NAME} and '${NAME}'. One inside any other
// string, name or comment is only text, and one that gets nothing stays.
std::string bind_variables(
    const std::string& sql,
    const std::function<std::optional<std::string>(const std::string&)>& constant_for);

}  // namespace lockstep::inline sql
