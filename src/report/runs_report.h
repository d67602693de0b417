#pragma once

#include <vector>

#include "base/json_writer.h"
#include "base/output.h"
#include "rows/recheck/row_view.h"
#include "rows/result.h"

namespace lockstep::inline report {

// A line for each stored run.
void write_run_list_text(const std::vector<RunResult>& runs, Output& output);

// One stored run in brief, as an object.
void write_run_listing(const RunResult& run, JsonWriter& json);

void write_row_view_text(const RowView& view, Output& output);

// Into an object that the caller has begun.
void write_row_view_members(const RowView& view, JsonWriter& json);

}  // namespace lockstep::inline report
