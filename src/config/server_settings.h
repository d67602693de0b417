#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "config/node.h"

namespace lockstep::inline config {

// The `server` section of the mapping file. Its variables are not expanded yet.
struct ServerSettings {
  std::string webhook;
  std::string webhook_secret;
  std::string public_url;
  size_t max_runs = 2;
  size_t max_body = size_t{1} << 20;
  std::optional<std::chrono::milliseconds> keep_runs_for;
  bool allow_sql = true;
};

ServerSettings read_server_settings(const Node& node);

}  // namespace lockstep::inline config
