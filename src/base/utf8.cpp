#include "base/utf8.h"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "base/text.h"

namespace lockstep::inline base {
namespace {

std::string escape(const CodePoint& character) {
  const auto value = static_cast<unsigned>(character.value);
  switch (value) {
    case '\n':
      return "\\n";
    case '\r':
      return "\\r";
    case '\t':
      return "\\t";
    default:
      return character.size == 1 ? fmt::format("\\x{:02x}", value)
                                 : fmt::format("\\u{:04x}", value);
  }
}

}  // namespace

CodePoint first_code_point(std::string_view text) {
  constexpr std::array<char32_t, 5> kSmallestOfSize{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text.front());
  const auto size = static_cast<size_t>(std::countl_one(lead));
  const CodePoint single{lead, 1, size == 0};
  if (size < 2 || size > 4 || size > text.size()) {
    return single;
  }
  char32_t value = lead & (0x7FU >> size);
  for (const char c : text.substr(1, size - 1)) {
    if ((c & 0xC0) != 0x80) {
      return single;
    }
    value = value << 6 | (c & 0x3F);
  }
  const bool surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < kSmallestOfSize[size] || value > 0x10FFFF || surrogate) {
    return single;
  }
  return {value, size, true};
}

void append_utf8(char32_t code_point, std::string& out) {
  if (code_point < 0x80) {
    out += static_cast<char>(code_point);
    return;
  }
  const int tail = 1 + (code_point >= 0x800 ? 1 : 0) + (code_point >= 0x10000 ? 1 : 0);
  out += static_cast<char>((0xFF80U >> tail) | (code_point >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) {
    out += static_cast<char>(0x80 | ((code_point >> (6 * i)) & 0x3F));
  }
}

bool is_valid_utf8(std::string_view text) {
  while (!text.empty()) {
    const CodePoint character = first_code_point(text);
    if (!character.valid) {
      return false;
    }
    text.remove_prefix(character.size);
  }
  return true;
}

size_t count_code_points(std::string_view text) {
  size_t count = 0;
  for (; !text.empty(); ++count) {
    text.remove_prefix(first_code_point(text).size);
  }
  return count;
}

bool is_invisible(char32_t code_point) {
  const auto within = [&](char32_t low, char32_t high) {
    return code_point >= low && code_point <= high;
  };
  return code_point < 0x20 || within(0x7F, 0xA0) || code_point == 0xAD || code_point == 0x61C ||
         within(0x2000, 0x200F) || within(0x2028, 0x202F) || within(0x205F, 0x206F) ||
         code_point == 0xFEFF;
}

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const CodePoint character = first_code_point(text);
    if (character.valid && !is_invisible(character.value)) {
      safe += text.substr(0, character.size);
    } else {
      safe += escape(character);
    }
    text.remove_prefix(character.size);
  }
  return safe;
}

std::string printable_lines(std::string_view text) {
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) {
    line = printable(line);
  }
  return join(lines, "\n");
}

}  // namespace lockstep::inline base
