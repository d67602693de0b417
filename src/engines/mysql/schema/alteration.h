#pragma once

#include <vector>
#include "engines/mysql/schema/clauses.h"
#include "engines/mysql/schema/tables.h"
#include "schema/diff/steps.h"

namespace lockstep::schema::mysql {

// Emits an operation for each clause, and one statement for all. The most dangerous operation comes
// last and holds that statement, with the hazards of all: whoever runs only the safe operations of
// a plan must not run it. Returns that one.
Step& emit_alteration(std::vector<Clause> clauses, Phase phase, Steps& steps);

}  // namespace lockstep::schema::mysql
