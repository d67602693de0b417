#pragma once

#include <span>

#include "rows/repair/table_repair.h"
#include "sql/writer.h"

namespace lockstep::inline rows {

// Writes the pending rows in one transaction, and reads each back before it commits. If any does
// not equal the source's, all is rolled back and written again with that row withheld. The rows
// that are pending afterwards are those that were repaired. If it throws, the writer must be
// discarded.
void apply_repairs(Writer& writer, std::span<TableRepair> tables);

}  // namespace lockstep::inline rows
