#pragma once

#include <string>

#include "engines/csv/layout.h"
#include "sql/connection.h"

namespace lockstep::csv {

// Passes on the rows of one file until `rows_wanted` has counted down to zero. A column's
// `wire_type` is its place in the file.
void read_rows(const std::string& path, const Layout& layout, const Options& options,
               const Select& select, uint64_t& rows_wanted, const RowHandler& handler);

}  // namespace lockstep::csv
