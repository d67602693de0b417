#pragma once

#include <fmt/format.h>

#include <string>

#include "source/location.h"
#include "support/database.h"

namespace lockstep::test {

// The same location through Debian's ODBC driver for it, which is told to stream.
inline std::string odbc_url(const std::string& url, const std::string& user = "") {
  const Location location = parse_location(url);
  if (location.scheme == "sqlite") {
    return "odbc:Driver=SQLite3;StepAPI=1;NoCreat=1;Database=" + location.path;
  }
  return fmt::format("odbc:Driver={};Server={};Port={};Database={};UID={}",
                     location.scheme == "postgresql" ? "{PostgreSQL Unicode};UseDeclareFetch=1"
                                                     : "{MariaDB Unicode}",
                     location.host, location.port, location.path,
                     user.empty() ? location.user : user);
}

inline std::string odbc_url(const Database& database, const std::string& user = "") {
  return odbc_url(database.url(), user);
}

}  // namespace lockstep::test
