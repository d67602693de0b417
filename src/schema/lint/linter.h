#pragma once

#include "schema/lint/witness.h"
#include "schema/migrate/migration.h"

namespace lockstep::schema::lint {

// Runs a migration's upgrade in the transactions that the runner would give it, and adds what the
// witness sees to the report. Throws INVALID_MIGRATION for a comment that accepts an unknown code.
void lint(const migrate::Section& upgrade, Witness& witness, Report& report);

}  // namespace lockstep::schema::lint
