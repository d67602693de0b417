#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline base {

// Space, tab, LF, VT, FF and CR. Unicode's other spaces are not among them.
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) {
    text.remove_prefix(1);
  }
  while (!text.empty() && is_space(text.back())) {
    text.remove_suffix(1);
  }
  return text;
}

constexpr std::string_view trim_end(std::string_view text, char padding) {
  return text.substr(0, text.find_last_not_of(padding) + 1);
}

// Case functions touch ASCII letters only, whatever the locale.
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view left, std::string_view right);

bool contains(std::string_view text, std::string_view part);
std::vector<std::string> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

// `text` between two `mark`s, with each `mark` inside it doubled.
std::string enclose(std::string_view text, char mark);

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view hex);

// The whole of `text` as a decimal integer.
std::optional<int64_t> parse_integer(std::string_view text);

// Shell-style patterns: `*`, `?` and `[...]`.
bool matches_glob(const std::string& pattern, const std::string& text);

// "; did you mean 'x'?" for the candidate nearest to `name`, or nothing if none is near.
std::string suggest(std::string_view name, const std::vector<std::string>& candidates);

}  // namespace lockstep::inline base
