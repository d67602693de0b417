#pragma once

#include "base/output.h"
#include "rows/result.h"

namespace lockstep::inline report {

// For a pull request.
void write_rows_markdown(const RunResult& result, Output& output);

// A list, or nothing.
void write_notices_markdown(const std::vector<Notice>& notices, Output& output);

}  // namespace lockstep::inline report
