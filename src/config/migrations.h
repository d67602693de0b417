#pragma once

#include <string>
#include <vector>

#include "config/mapping.h"

namespace lockstep::inline config {

// One entry under `migrations`, as it is written.
struct MigratedDatabase {
  std::string name;
  std::string connection;
  std::string schema;  // The state that the migrations should arrive at.
  std::string folder;  // Empty is migrations/NAME.
  std::string engine;
  std::string scratch;
  std::string cluster;
  std::string python;
  std::string python_defaults;
  std::string default_schema;
  bool no_drops = false;
  int64_t lint_from = 0;
  std::vector<std::string> include;
  std::vector<std::string> exclude;
};

// The entries of a whole mapping file.
std::vector<MigratedDatabase> read_migrated_databases(const Node& document,
                                                      const ConnectionMap& connections);

}  // namespace lockstep::inline config
