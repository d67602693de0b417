#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace lockstep::inline base {

struct CodePoint {
  char32_t value;  // The first byte itself where `valid` is false.
  size_t size;
  bool valid;
};

// The first character of `text`, which must not be empty. An invalid byte is one character.
CodePoint first_code_point(std::string_view text);

void append_utf8(char32_t code_point, std::string& out);
bool is_valid_utf8(std::string_view text);
size_t count_code_points(std::string_view text);

// Whether the character has no glyph of its own or can steer a terminal or the text's direction.
bool is_invisible(char32_t code_point);

// `text` made safe for a terminal: invisible characters and invalid bytes become \n, \x1b, \u200b.
std::string printable(std::string_view text);

// The same, for text whose own line breaks are kept.
std::string printable_lines(std::string_view text);

}  // namespace lockstep::inline base
