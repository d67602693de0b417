#pragma once

#include <vector>

#include "cli/command.h"
#include "schema/states/state.h"

namespace lockstep::cli {

inline constexpr const char* kRenameHelp =
    "A renamed table or type (users=people), column (users.name=full_name) or label "
    "(mood.sad=blue)";

Command schema_command();

// The options of every command that reads schema states.
std::vector<Option> state_options(schema::StateOptions& target);

}  // namespace lockstep::cli
