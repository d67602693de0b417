#pragma once

#include "sql/conformance/check.h"
#include "sql/conformance/scratch_table.h"

namespace lockstep::conformance {

// Keyed lookup and the page walk, on the engine's plain text type and on each hostile one.
void check_collations(Server& server, Guards guards, const CheckHandler& handler);

// The three lookups that CHAR padding makes hard.
void check_padded_keys(Server& server, Guards guards, const CheckHandler& handler);

}  // namespace lockstep::conformance
