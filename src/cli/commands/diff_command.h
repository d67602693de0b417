#pragma once

#include "cli/command.h"

namespace lockstep::cli {

Command diff_command();

}  // namespace lockstep::cli
