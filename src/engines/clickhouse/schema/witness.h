#pragma once

#include "engines/clickhouse/client.h"
#include "schema/engine.h"
#include "schema/lint/witness.h"

namespace lockstep::schema::clickhouse {

// The server lists a mutation even for a table without rows. `client` is that of the scratch
// database.
std::unique_ptr<lint::Witness> open_witness(Scratch& scratch, lockstep::clickhouse::Client& client);

}  // namespace lockstep::schema::clickhouse
