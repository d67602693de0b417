#pragma once

#include "base/output.h"
#include "rows/result.h"

namespace lockstep::inline report {

// A test case for each table: a mismatch is a failure, and a refusal or failure is an error.
// A notice of the whole run that it fails on is one more case.
void write_rows_junit(const RunResult& result, Output& output);

}  // namespace lockstep::inline report
