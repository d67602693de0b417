#pragma once

#include <cstdint>

#include "sql/connection.h"

namespace lockstep::inline sql {

// Reads the rows of `select`, whose first `key_size` columns are the key, in statements of about
// `page_size` rows. Each row is passed on once under any collation, and true duplicates are not
// hidden. Throws unless the total agrees with the table's COUNT(*).
void walk_pages(Connection& connection, const Select& select, size_t key_size, uint64_t page_size,
                const RowHandler& handler);

}  // namespace lockstep::inline sql
