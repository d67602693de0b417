#pragma once

#include "base/output.h"
#include "rows/result.h"

namespace lockstep::inline report {

// One page that loads nothing and runs no script.
void write_rows_html(const RunResult& result, Output& output);

}  // namespace lockstep::inline report
