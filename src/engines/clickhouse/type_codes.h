#pragma once

#include <string>

#include "engines/clickhouse/cursor.h"

namespace lockstep::clickhouse {

// Reads the binary code of a type, which stands before each value of a Dynamic, and returns a name
// that `parse_type` takes. The name leaves out what has no bearing on the values, such as a zone.
// It means nothing if the cursor ran out. Throws UNREADABLE_COLUMN for a type that has no decoder.
std::string read_type_code(Cursor& cursor, int depth = 0);

}  // namespace lockstep::clickhouse
