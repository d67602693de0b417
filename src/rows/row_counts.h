#pragma once

#include "rows/result.h"
#include "rows/snapshots.h"

namespace lockstep::inline rows {

inline constexpr const char* kCountsOnly = "COUNTS_ONLY";

// Compares only how many rows the two sides have.
void compare_counts(Snapshots& snapshots, TableResult& result);

}  // namespace lockstep::inline rows
