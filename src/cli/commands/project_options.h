#pragma once

#include <vector>

#include "app/project.h"
#include "base/json_writer.h"
#include "cli/command.h"
#include "cli/commands/run_options.h"

namespace lockstep::cli {

std::vector<Option> project_options(ProjectPaths& paths);

// RUN, and --mapping.
std::vector<Option> selection_options(RunSelection& selection);

// What the commands that go back to the databases for a stored run share.
struct StoredRunOptions {
  RunSelection selection;
  ProjectPaths paths;
  RunOptions run;

  // `own` are the command's other options.
  std::vector<Option> around(std::vector<Option> own);
};

// Prints one JSON object that has the format's number and whatever `write` adds.
void print_json(const std::function<void(JsonWriter&)>& write);

}  // namespace lockstep::cli
