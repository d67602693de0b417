#pragma once

#include "cli/command.h"

namespace lockstep::cli {

Command engines_command();

}  // namespace lockstep::cli
