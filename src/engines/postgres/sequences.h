#pragma once

#include <string>
#include <vector>

#include "engines/postgres/client.h"
#include "sql/repair_target.h"

namespace lockstep::postgres {

// Those that feed the columns of `table`. `holders` is SQL for an array of the tables that hold
// its rows, in which the columns are looked for by name.
std::vector<Sequence> sequences_of(Client& client, const Table& table, const std::string& holders);

// SEQUENCE_BEHIND for each key whose sequence would give a value that the table already reaches.
std::vector<Notice> lagging_sequences(Client& client, const Table& table);

}  // namespace lockstep::postgres
