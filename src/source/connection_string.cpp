#include "source/connection_string.h"

#include <algorithm>

#include "base/secrets.h"
#include "base/text.h"

namespace lockstep::inline source {
namespace {

// Between braces a semicolon is text, and a closing brace is written twice.
size_t end_of_value(std::string_view text, size_t start) {
  size_t at = text.find_first_not_of(' ', start);
  if (at != std::string_view::npos && text[at] == '{') {
    at = text.find('}', at);
    while (at != std::string_view::npos && text.substr(at).starts_with("}}")) {
      at = text.find('}', at + 2);
    }
  }
  return std::min(text.find(';', at), text.size());
}

}  // namespace

// Each driver has names of its own, such as SecretAccessKey, PRIV_KEY_BASE64 and Auth_AccessToken.
bool Attribute::is_secret() const {
  const std::string lower = to_lower(name);
  return is_secret_name(name) || contains(lower, "secret") || contains(lower, "key") ||
         contains(lower, "pass") || contains(lower, "credential");
}

std::string Attribute::plain_value() const {
  const std::string_view text = trim(value);
  return text.starts_with('{') && text.ends_with('}')
             ? replace_all(text.substr(1, text.size() - 2), "}}", "}")
             : std::string(text);
}

std::vector<Attribute> parse_connection_string(std::string_view text) {
  std::vector<Attribute> attributes;
  while (!text.empty()) {
    const size_t stop = std::min(text.find_first_of("=;"), text.size());
    const bool has_name = stop < text.size() && text[stop] == '=';
    const size_t end = has_name ? end_of_value(text, stop + 1) : stop;
    if (has_name) {
      attributes.push_back({std::string(trim(text.substr(0, stop))),
                            std::string(text.substr(stop + 1, end - stop - 1))});
    } else if (!trim(text.substr(0, end)).empty()) {
      attributes.push_back({"", std::string(text.substr(0, end))});
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return attributes;
}

std::string connection_string(const std::vector<Attribute>& attributes) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : attributes) {
    parts.push_back(name.empty() ? value : name + '=' + value);
  }
  return join(parts, ";");
}

std::string masked_connection_string(std::string_view text) {
  std::vector<Attribute> attributes = parse_connection_string(text);
  for (Attribute& attribute : attributes) {
    if (attribute.name.empty() || attribute.is_secret()) {
      attribute.value = "***";
    }
  }
  return mask_passwords(connection_string(attributes));
}

}  // namespace lockstep::inline source
