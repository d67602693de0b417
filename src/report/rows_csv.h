#pragma once

#include "base/output.h"
#include "rows/result.h"

namespace lockstep::inline report {

// A line for each differing field or row, and one for whatever else keeps a table from matching, so
// that only a match has nothing but the header. No cell is a formula to a spreadsheet.
void write_rows_csv(const RunResult& result, Output& output);

}  // namespace lockstep::inline report
