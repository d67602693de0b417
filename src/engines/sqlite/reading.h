#pragma once

#include "engines/sqlite/client.h"
#include "sql/connection.h"

namespace lockstep::sqlite {

// Passes on every row, or throws.
void read_rows(const Client& client, const Select& select, const RowHandler& handler);

}  // namespace lockstep::sqlite
