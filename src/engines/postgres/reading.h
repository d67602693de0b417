#pragma once

#include "engines/postgres/client.h"
#include "sql/connection.h"

namespace lockstep::postgres {

// Passes on every row, or throws.
void read_rows(Client& client, const Select& select, const RowHandler& handler);

}  // namespace lockstep::postgres
