#pragma once

#include <string>

#include "app/repair.h"

namespace lockstep::inline app {

// For the engine's own client. Throws SENSITIVE_VALUES unless those are wanted.
std::string repair_script(Repair& repair, bool with_sensitive_values);

// For a script that is printed: withholds each statement that would hold control characters because
// its engine has no other way to spell a name.
void withhold_unprintable(Repair& repair);

}  // namespace lockstep::inline app
