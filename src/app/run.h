#pragma once

#include <functional>
#include <string>
#include <vector>

#include "app/project.h"
#include "rows/gate.h"

namespace lockstep::inline app {

struct RunRequest {
  std::vector<std::string> mappings;  // None is all.
  bool full = false;                  // Ignores watermarks.
  // Continues the last run of these mappings if it was interrupted, and else starts a new one.
  bool resume = false;
  Gate gate;  // Beside the file's and the mappings' own.
  std::string origin = "command";
  // Changes each mapping's options for this run only.
  std::function<void(CompareOptions&)> adjust = [](CompareOptions&) {};
  // Called once the run can be read from the store.
  std::function<void(const RunRecord&)> on_start = [](const RunRecord&) {};
};

// Compares the mappings, and keeps the evidence of each as it ends. The project must outlive the
// result.
RunResult run_mappings(Project& project, const RunRequest& request, const RunSettings& settings,
                       Progress& progress);

}  // namespace lockstep::inline app
