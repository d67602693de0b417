#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/verdict.h"

namespace lockstep::inline base {

// Appends `text` as a JSON string. A byte that is not UTF-8 is written as the text \xNN.
void append_json_string(std::string_view text, std::string& out);

// Writes JSON as it goes. Reports need this rather than a document library: they list more rows
// than fit in memory, and their numbers have more digits than a double.
class JsonWriter {
 public:
  // Containers nested deeper than `indented_levels` stay on one line.
  explicit JsonWriter(size_t indented_levels = 0) : indented_levels_(indented_levels) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  // `json` must be one valid JSON value.
  JsonWriter& raw(std::string_view json);
  JsonWriter& null() { return raw("null"); }
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const Error& error);
  JsonWriter& value(const Notice& notice);

  template <std::integral T>
  JsonWriter& value(T number) {
    if constexpr (std::same_as<T, bool>) {
      return raw(number ? "true" : "false");
    } else {
      return raw(std::to_string(number));
    }
  }

  template <typename T>
  JsonWriter& value(const std::optional<T>& optional) {
    return optional ? value(*optional) : null();
  }

  template <typename T>
  JsonWriter& value(const std::vector<T>& items) {
    begin_array();
    for (const T& item : items) {
      value(item);
    }
    return end_array();
  }

  template <typename T>
  JsonWriter& member(std::string_view name, const T& content) {
    return key(name).value(content);
  }

  // The text written since the last call.
  std::string take() { return std::exchange(text_, {}); }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);
  void begin_item();
  void break_line();

  std::string text_;
  size_t indented_levels_;
  size_t depth_ = 0;
  bool first_item_ = true;
  bool after_key_ = false;
};

}  // namespace lockstep::inline base
