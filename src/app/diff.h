#pragma once

#include <string>
#include <vector>

#include "app/runner.h"
#include "rows/gate.h"

namespace lockstep::inline app {

struct DiffRequest {
  Both<std::string> locations;
  Both<std::string> schemas;
  std::vector<std::string> tables;  // "name" or "source=target". None is the whole database.
  std::vector<std::string> excluded_tables;  // Globs.
  CompareOptions options;
  Gate gate;
  std::vector<std::string> shards;
};

// One comparison, of which nothing is stored. It throws only if no table could be started.
RunResult diff(const DiffRequest& request, const RunSettings& settings, Progress& progress);

}  // namespace lockstep::inline app
