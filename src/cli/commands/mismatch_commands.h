#pragma once

#include "cli/command.h"

namespace lockstep::cli {

// The commands that go back to the databases for the mismatches of a stored run.
Command recheck_command();
Command reveal_command();
Command repair_command();

}  // namespace lockstep::cli
