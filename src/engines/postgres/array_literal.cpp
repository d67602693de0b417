#include "engines/postgres/array_literal.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "base/text.h"

namespace lockstep::postgres {
namespace {

using nlohmann::json;

// Nothing for what no array's literal can spell, such as an object.
std::optional<std::string> literal_of(const json& value) {
  if (value.is_null()) {
    return "NULL";
  }
  if (value.is_boolean()) {
    return value == true ? "1" : "0";
  }
  if (value.is_string()) {
    const std::string escaped = replace_all(value.get_ref<const std::string&>(), "\\", "\\\\");
    return '"' + replace_all(escaped, "\"", "\\\"") + '"';
  }
  if (!value.is_array()) {
    return std::nullopt;
  }
  std::vector<std::string> elements;
  for (const json& element : value) {
    const std::optional<std::string> literal = literal_of(element);
    if (!literal) {
      return std::nullopt;
    }
    elements.push_back(*literal);
  }
  return '{' + join(elements, ",") + '}';
}

// As in "[0:1][5:7]=", for an array whose indexes do not start at 1.
std::string bounds_of(const json& lower_bounds, const json* level) {
  std::string bounds;
  for (const json& lower : lower_bounds) {
    const auto first = lower.is_string() ? parse_integer(lower.get<std::string>()) : std::nullopt;
    if (!first || !level->is_array() || level->empty()) {
      break;
    }
    bounds += fmt::format("[{}:{}]", *first, *first + std::ssize(*level) - 1);
    level = &level->front();
  }
  return bounds + '=';
}

// The library would read a number as a double, so each is first made a string.
std::string with_quoted_numbers(std::string_view text) {
  std::string out;
  for (size_t at = 0; at < text.size();) {
    size_t end = at + 1;
    const bool is_number = text[at] == '-' || is_digit(text[at]);
    if (is_number) {
      end = text.find_first_not_of("0123456789+-.eE", at);
    } else if (text[at] == '"') {
      while (end < text.size() && text[end] != '"') {
        end += text[end] == '\\' ? 2 : 1;
      }
      ++end;
    }
    const std::string_view token = text.substr(at, end - at);
    out += is_number ? enclose(token, '"') : std::string(token);
    at += token.size();
  }
  return out;
}

}  // namespace

std::string array_literal(std::string_view text) {
  const json array = json::parse(with_quoted_numbers(text), nullptr, false);
  const bool is_shifted = array.contains("lower_bounds") && array.contains("elements");
  const json& elements = is_shifted ? array["elements"] : array;
  const std::optional<std::string> literal =
      elements.is_array() ? literal_of(elements) : std::nullopt;
  if (!literal) {
    return std::string(text);
  }
  return is_shifted ? bounds_of(array["lower_bounds"], &elements) + *literal : *literal;
}

}  // namespace lockstep::postgres
