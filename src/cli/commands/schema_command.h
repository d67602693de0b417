#pragma once

#include <vector>

#include "cli/command.h"
#include "schema/states/state.h"

namespace lockstep::cli {

Command schema_command();

// The options of every command that reads schema states.
std::vector<Option> state_options(schema::StateOptions& target);

}  // namespace lockstep::cli
