#pragma once

#include "cli/command.h"

namespace lockstep::cli {

Command migrate_command();

}  // namespace lockstep::cli
