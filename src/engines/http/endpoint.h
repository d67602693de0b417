#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "source/location.h"

namespace lockstep::http {

// Where an HTTP engine listens, and how to prove who is asking.
struct Endpoint {
  std::string origin;  // Such as https://host:8443.
  std::string user;
  std::optional<std::string> password;  // Sent by basic authentication.
  std::string token;                    // Sent as a bearer token, in place of a password.

  bool verify = true;
  std::string ca_file;
  std::string certificate_file;
  std::string key_file;

  // The location's options that are the engine's own business.
  std::vector<std::pair<std::string, std::string>> other_options;
};

// An engine's habits, for what a location leaves out.
struct Defaults {
  std::string user;
  std::optional<std::string> password;
  std::string token;
  int plain_port = 80;
  int tls_port = 443;
  bool secrets_need_tls = false;  // A password or a token turns TLS on.
};

// Throws INVALID_LOCATION.
Endpoint endpoint_of(const Location& location, const Defaults& defaults);

// The value of an environment variable, unless it is unset or empty.
std::optional<std::string> environment(const char* name);

}  // namespace lockstep::http
