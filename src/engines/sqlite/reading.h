#pragma once

#include "engines/connection.h"
#include "engines/sqlite/client.h"

namespace lockstep::sqlite {

// Passes on every row, or throws.
void read_rows(const Client& client, const Select& select, const RowHandler& handler);

}  // namespace lockstep::sqlite
