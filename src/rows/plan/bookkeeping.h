#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "rows/plan/plan.h"
#include "sql/dialect.h"

namespace lockstep::inline rows {

// The columns that replication tools add to the tables that they fill.

// The tool that writes a column of this name, or nothing.
std::optional<std::string_view> bookkeeping_tool(const std::string& column);

// Whether the tool keeps deleted rows, and tells them from live ones by this column.
bool is_delete_marker(const std::string& column);

// The condition for the rows that `marker` does not mark, which include those where it is NULL.
// Nothing if its type does not tell which they are.
std::optional<std::string> live_rows_condition(const Column& marker, const Dialect& dialect);

// DELETED_ROWS_INCLUDED for each marker that is not compared while no filter or query names it.
std::vector<Notice> unfiltered_markers(const Plan& plan);

}  // namespace lockstep::inline rows
