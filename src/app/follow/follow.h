#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "app/follow/journal.h"
#include "app/project.h"
#include "rows/gate.h"

namespace lockstep::inline app {

struct FollowRequest {
  std::vector<std::string> mappings;  // None is all.
  // Unset follows until the stop. At its end, the changes up to then are still settled.
  std::optional<std::chrono::milliseconds> duration;
  // Whether to wait for what is refused at the start, such as a missing grant, to be mended.
  bool outlasts_refusals = false;
  Gate gate;
  std::function<void(CompareOptions&)> adjust = [](CompareOptions&) {};
};

// Compares the mappings once, and then the keys that the change logs name. It is one run in the
// store, whose results it keeps current. Returns their last state, also after the stop. The project
// must outlive the result.
RunResult follow_mappings(Project& project, const FollowRequest& request,
                          const RunSettings& settings, FollowListener& listener);

}  // namespace lockstep::inline app
