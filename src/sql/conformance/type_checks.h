#pragma once

#include "sql/conformance/check.h"
#include "sql/conformance/scratch_table.h"

namespace lockstep::conformance {

// For each of the engine's sample types: values read back exactly, and serve as keys.
void check_types(Server& server, const CheckHandler& handler);

}  // namespace lockstep::conformance
