#pragma once

#include <string>

#include "support/workplace.h"

namespace lockstep::test {

enum class Way { apply, script };

// Runs the mappings and repairs them with --allow-delete: by --apply, or by giving the printed
// script to the target's own client. Returns what the repair printed. It must not be refused.
std::string run_and_repair(const Workplace& work, const Database& target, Way way);

}  // namespace lockstep::test
