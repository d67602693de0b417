#pragma once

#include "cli/command.h"

namespace lockstep::cli {

Command run_command();

}  // namespace lockstep::cli
