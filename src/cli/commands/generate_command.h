#pragma once

#include "cli/command.h"

namespace lockstep::cli {

Command generate_command();

}  // namespace lockstep::cli
