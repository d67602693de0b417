#pragma once

#include "cli/command.h"

namespace lockstep::cli {

Command demo_command();

}  // namespace lockstep::cli
