#pragma once

#include <string>
#include <vector>

#include "rows/recheck/incremental.h"
#include "rows/result.h"
#include "rows/snapshots.h"

namespace lockstep::inline rows {

// Compares one pair of tables into `result`. If it throws, the result holds only what was settled
// before any row was read, and the connections must be discarded.
void compare_tables(const Connections& connections, const CompareOptions& options,
                    const Workspace& workspace, TableResult& result);

// The same, but where the options name a watermark and the baseline has one, only for the rows that
// changed since, and for its open keys.
void compare_tables_since(const Baseline& baseline, const Connections& connections,
                          const CompareOptions& options, const Workspace& workspace,
                          TableResult& result);

}  // namespace lockstep::inline rows
