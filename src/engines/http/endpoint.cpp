#include "engines/http/endpoint.h"

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"

namespace lockstep::http {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto one) { return equal_ignoring_case(word, one); });
}

bool truth_of(const std::string& name, const std::string& value) {
  if (!is_one_of(value, {"true", "1", "https", "false", "0", "http"})) {
    throw make_error("INVALID_LOCATION", "the option {} must be true or false", name);
  }
  return is_one_of(value, {"true", "1", "https"});
}

// Each option also goes by the names that the engines' own drivers give it.
void read_options(const Location& location, Endpoint& endpoint, std::optional<bool>& tls) {
  for (const auto& [name, value] : location.options) {
    if (is_one_of(name, {"ssl", "secure", "protocol", "http_scheme"})) {
      tls = truth_of(name, value);
    } else if (is_one_of(name, {"verify"})) {
      endpoint.verify = truth_of(name, value);
    } else if (is_one_of(name, {"sslrootcert", "ca_cert"})) {
      endpoint.ca_file = value;
    } else if (is_one_of(name, {"sslcert", "client_cert"})) {
      endpoint.certificate_file = value;
    } else if (is_one_of(name, {"sslkey", "client_cert_key"})) {
      endpoint.key_file = value;
    } else if (is_one_of(name, {"access_token", "accessToken"})) {
      endpoint.token = value;
    } else if (is_one_of(name, {"password"})) {
      endpoint.password = value;
    } else if (is_one_of(name, {"user"})) {
      endpoint.user = value;
    } else {
      endpoint.other_options.emplace_back(name, value);
    }
  }
}

std::string host_of(const Location& location) {
  if (location.host.find_first_of(",/?#@\\ ") != std::string::npos) {
    throw make_error("INVALID_LOCATION", "give one host, by its name or address");
  }
  if (location.host.empty()) {
    return "localhost";
  }
  return contains(location.host, ":") ? '[' + location.host + ']' : location.host;
}

}  // namespace

Endpoint endpoint_of(const Location& location, const Defaults& defaults) {
  Endpoint endpoint{.user = location.user.empty() ? defaults.user : location.user,
                    .password = location.password ? location.password : defaults.password,
                    .token = location.password ? "" : defaults.token};
  std::optional<bool> tls;
  read_options(location, endpoint, tls);
  if (!tls) {
    const bool has_secret = endpoint.password || !endpoint.token.empty();
    tls = is_one_of(location.port, {"443", "8443"}) || !endpoint.ca_file.empty() ||
          !endpoint.certificate_file.empty() || (has_secret && defaults.secrets_need_tls);
  }
  const int usual_port = *tls ? defaults.tls_port : defaults.plain_port;
  endpoint.origin = fmt::format("{}://{}:{}", *tls ? "https" : "http", host_of(location),
                                location.port.empty() ? std::to_string(usual_port) : location.port);
  return endpoint;
}

std::optional<std::string> environment(const char* name) {
  const char* const value = std::getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

}  // namespace lockstep::http
