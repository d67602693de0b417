#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lockstep::mysql {

// What a column of `type`, such as enum('a','b') or set('a','b'), holds once it is given `text`: a
// set puts its members in its own order. Nothing unless it has exactly those labels.
std::optional<std::string> stored_labels(std::string_view type, std::string_view text);

}  // namespace lockstep::mysql
