#pragma once

#include "rows/stream/stream.h"

namespace lockstep::inline rows {

// Compares the rows by the strategy that the options ask for, or else by streaming. It sets the
// result's strategy, and adds a notice if that is not the one asked for. Pushdown only chooses the
// rows to stream, so the findings are the same under both.
StreamOutcome compare_by_strategy(Snapshots& snapshots, const CompareOptions& options,
                                  Findings& findings, TableResult& result);

}  // namespace lockstep::inline rows
