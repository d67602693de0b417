#pragma once

#include <string>
#include <string_view>

namespace lockstep::inline report {

// Text for HTML or XML, in an element or a quoted attribute. Characters that XML forbids or a
// reader cannot see are spelt out, as on a terminal.
std::string escape_markup(std::string_view text);

// The same, for text whose own line breaks are kept.
std::string escape_markup_lines(std::string_view text);

}  // namespace lockstep::inline report
