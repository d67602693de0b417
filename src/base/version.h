#pragma once

#include <string_view>
#include <vector>

namespace lockstep::inline base {

std::string_view program_version();

// What this build cannot do for lack of a library, each with the library's name.
std::vector<std::string_view> features_left_out();

}  // namespace lockstep::inline base
