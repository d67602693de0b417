#pragma once

#include <string>
#include <vector>

#include "engines/postgres/client.h"
#include "sql/repair_target.h"

namespace lockstep::postgres {

// The foreign keys that refer to any of `holders`: SQL for an array of the tables that a write to
// `table` can reach.
std::vector<Reference> references_to(Client& client, const Table& table, bool is_view,
                                     const std::string& holders);

}  // namespace lockstep::postgres
