#include "engines/postgres/array_literal.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <optional>

#include "base/text.h"
#include "value/json.h"

namespace lockstep::postgres {
namespace {

using nlohmann::json;

// Nothing for what no array's literal can spell, such as an object.
std::optional<std::string> literal_of(const json& value) {
  if (value.is_null()) {
    return "NULL";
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
    if (!lower.is_number_integer() || !level->is_array() || level->empty()) {
      break;
    }
    bounds +=
        fmt::format("[{}:{}]", lower.get<int64_t>(), lower.get<int64_t>() + std::ssize(*level) - 1);
    level = &level->front();
  }
  return bounds + '=';
}

}  // namespace

std::string array_literal(std::string_view text) {
  // The library would read a number as a double, so each is first made a string.
  JsonCanonicalizer strings;
  const bool is_json = strings.read(text, [](const Value& element) {
    return Value::of_text(element.tag != Tag::boolean ? element.bytes
                                                      : (element.integer != 0 ? "1" : "0"));
  });
  const json array = json::parse(is_json ? strings.result() : "", nullptr, false);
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
