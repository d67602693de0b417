#pragma once

#include "cli/command.h"

namespace lockstep::cli {

Command follow_command();

}  // namespace lockstep::cli
