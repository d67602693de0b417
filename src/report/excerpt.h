#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "rows/side.h"

namespace lockstep::inline report {

// One of two differing texts, in three parts that split no character.
struct Excerpt {
  std::string before;   // What both begin with.
  std::string changed;  // What lies between.
  std::string after;    // What both end with.
};

// At most about `width` characters of each, from around the first difference. An ellipsis marks
// each cut.
Both<Excerpt> excerpts(const Both<std::string_view>& texts, size_t width);

// Whether one has a character that is shown as an escape, such as \n. Then excerpts have each
// backslash twice, so that it is no escape.
bool needs_escapes(const Both<std::string_view>& texts);

// At most `width` characters from the start, and an ellipsis if there were more.
std::string shortened(std::string_view text, size_t width);

}  // namespace lockstep::inline report
