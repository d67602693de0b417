#pragma once

#include "cli/command.h"

namespace lockstep::cli {

Command runs_command();

}  // namespace lockstep::cli
