#pragma once

#include "cli/command.h"

namespace lockstep::cli {

Command serve_command();

// Makes, lists and revokes the tokens that the server asks for.
Command tokens_command();

}  // namespace lockstep::cli
