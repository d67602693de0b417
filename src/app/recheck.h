#pragma once

#include "app/project.h"

namespace lockstep::inline app {

// Retests the open keys of a run, and records those that are resolved. The result is a match only
// if nothing in the selection stays open. `max_lag` overrules the mappings' own.
RunResult recheck_run(Project& project, const RunSelection& selection, const RunSettings& settings,
                      Progress& progress,
                      std::optional<std::chrono::milliseconds> max_lag = std::nullopt);

}  // namespace lockstep::inline app
