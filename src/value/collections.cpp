#include "value/collections.h"

#include "base/text.h"
#include "value/json.h"
#include "value/json_scalar.h"

namespace lockstep::inline value {
namespace {

// Appends a key or a value as JSON. Only a bare NULL is null.
bool take_hstore_word(std::string_view& text, std::string& json) {
  text = trim(text);
  const bool is_quoted = text.starts_with('"');
  const std::string_view ends = is_quoted ? "\"" : "=, \t\r\n";
  std::string word;
  size_t at = is_quoted ? 1 : 0;
  for (; at < text.size() && ends.find(text[at]) == std::string_view::npos; ++at) {
    at += text[at] == '\\' && at + 1 < text.size() ? 1 : 0;
    word += text[at];
  }
  if (is_quoted ? at == text.size() : word.empty()) {
    return false;
  }
  append_json_scalar(
      equal_ignoring_case(text.substr(0, at), "NULL") ? Value() : Value::of_text(word), json);
  text = trim(text.substr(at + (is_quoted ? 1 : 0)));
  return true;
}

bool take_hstore_mark(std::string_view& text, std::string_view mark) {
  const bool found = text.starts_with(mark);
  text.remove_prefix(found ? mark.size() : 0);
  return found;
}

std::string hstore_word(std::string_view word) {
  return '"' + replace_all(replace_all(word, "\\", "\\\\"), "\"", "\\\"") + '"';
}

}  // namespace

std::vector<std::string> read_set(std::string_view text) {
  return text.empty() ? std::vector<std::string>() : split(text, ',');
}

// The array holds nothing else exactly if its strings alone give it back.
std::optional<std::vector<std::string>> read_json_strings(std::string_view json) {
  std::vector<std::string> members;
  JsonCanonicalizer reader;
  const bool is_json = reader.read(json, [&](const Value& element) {
    members.emplace_back(element.bytes);
    return element;
  });
  return is_json && reader.result() == write_json_strings(members) ? std::optional(members)
                                                                   : std::nullopt;
}

std::string write_json_strings(const std::vector<std::string>& members) {
  std::string json = "[";
  for (const std::string& member : members) {
    json += json.size() > 1 ? "," : "";
    append_json_scalar(Value::of_text(member), json);
  }
  return json + ']';
}

std::optional<std::string> hstore_to_json(std::string_view text) {
  std::string json = "{";
  for (text = trim(text); !text.empty();) {
    const bool is_first = json.size() == 1;
    json += is_first ? "" : ",";
    if ((!is_first && !take_hstore_mark(text, ",")) || !take_hstore_word(text, json)) {
      return std::nullopt;
    }
    json += ':';
    if (!take_hstore_mark(text, "=>") || !take_hstore_word(text, json)) {
      return std::nullopt;
    }
  }
  return json + '}';
}

std::optional<std::string> json_to_hstore(std::string_view json) {
  std::vector<std::string> pairs;
  const bool is_object =
      JsonCanonicalizer().read_members(json, [&](std::string_view name, const Value& value) {
        pairs.push_back(hstore_word(name) + "=>" +
                        (value.is_null() ? "NULL" : hstore_word(to_text(value))));
      });
  return is_object ? std::optional(join(pairs, ", ")) : std::nullopt;
}

}  // namespace lockstep::inline value
