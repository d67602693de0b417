#pragma once

#include <string>
#include <vector>

#include "base/json_writer.h"
#include "base/output.h"
#include "rows/result.h"

namespace lockstep::inline report {

void write_rows_json(const RunResult& result, Output& output);

// One object a line, each with a "type": every difference of a table, then that table, and after
// all tables the summary. Output without a summary was cut off.
void write_rows_json_lines(const RunResult& result, Output& output);

// These write members into an object that the caller has begun.

void write_record_members(const RunRecord& record, JsonWriter& json);

// The run's own notices, the codes that it failed on, and what a recheck or an extract says of
// itself.
void write_remark_members(const RunResult& result, JsonWriter& json);

// All but the differences.
void write_table_members(const TableResult& table, JsonWriter& json);

void write_difference_members(const Difference& difference,
                              const std::vector<std::string>& key_names, JsonWriter& json);

}  // namespace lockstep::inline report
