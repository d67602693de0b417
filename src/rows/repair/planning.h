#pragma once

#include "rows/difference.h"
#include "rows/repair/table_repair.h"
#include "rows/snapshots.h"

namespace lockstep::inline rows {

// Covers those of `open` that still differ as they did, and writes nothing. `options` are those of
// the snapshots.
TableRepair plan_repair(Snapshots& snapshots, const CompareOptions& options,
                        const DifferenceSource& open, bool allow_delete);

}  // namespace lockstep::inline rows
