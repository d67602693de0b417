#pragma once

#include "cli/command.h"

namespace lockstep::cli {

// The commands that write and check the mapping file.
Command init_command();
Command config_command();

}  // namespace lockstep::cli
