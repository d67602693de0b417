#pragma once

#include <string>

#include "source/table.h"

namespace lockstep::clickhouse {

// What to select so that no two values of the column arrive alike. `reference` is the SQL for the
// column. Throws UNREADABLE_COLUMN where nothing would do.
std::string exact_selection(const Column& column, const std::string& reference);

}  // namespace lockstep::clickhouse
