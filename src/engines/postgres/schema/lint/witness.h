#pragma once

#include <functional>
#include "engines/postgres/schema/scratch_database.h"
#include "schema/lint/witness.h"

namespace lockstep::schema::postgres {

// Checks and runs a statement, as scratch does.
using RunStatement = std::function<void(lockstep::postgres::Client&, const SqlFile&)>;

// Watches the locks, the scans and the files of each table. The server scans an empty table just as
// it would a full one, so no rows are needed.
std::unique_ptr<lint::Witness> open_witness(const ScratchDatabase& database, RunStatement run);

}  // namespace lockstep::schema::postgres
