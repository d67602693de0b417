#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::inline source {

// Where a database is. Every part is percent-decoded; a part that the user left out is empty, so
// that the engine's own defaults apply.
struct Location {
  // Lower case and without a "+driver" suffix. "postgres" is "postgresql"; a bare path is "file".
  std::string scheme;
  std::string user;
  std::optional<std::string> password;
  std::string host;  // Several hosts, and their ports, are separated by commas.
  std::string port;
  std::string path;  // The database, the file's path, or the ODBC connection string.
  std::vector<std::pair<std::string, std::string>> options;

  std::optional<std::string> option(std::string_view name) const;

  // The location as text, with "***" for each secret. The only form that may be shown or stored.
  std::string display() const;
};

// Throws INVALID_LOCATION. The message never quotes `text`, which may hold a password.
Location parse_location(std::string_view text);

std::string percent_encode(std::string_view text);

// Whether a location of this scheme is a local file or folder.
bool is_file_scheme(std::string_view scheme);

}  // namespace lockstep::inline source
