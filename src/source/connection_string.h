#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline source {

// One NAME=VALUE of an ODBC connection string.
struct Attribute {
  std::string name;
  std::string value;  // As written, with any braces.

  bool is_secret() const;
  std::string plain_value() const;
};

// Text without an equals sign is an attribute with no name.
std::vector<Attribute> parse_connection_string(std::string_view text);
std::string connection_string(const std::vector<Attribute>& attributes);

// With "***" for each secret, and for each part that is no attribute and so may be a secret's end.
std::string masked_connection_string(std::string_view text);

}  // namespace lockstep::inline source
