#pragma once

#include "base/output.h"
#include "rows/result.h"

// The events of `lockstep follow`, one line each. Times are in milliseconds from 1970.
namespace lockstep::inline report {

void write_difference_event(const TableResult& table, const Difference& difference, int64_t time,
                            Output& output);
void write_result_event(const TableResult& table, int64_t time, Output& output);

void write_difference_event_json(const TableResult& table, const Difference& difference,
                                 int64_t time, Output& output);
void write_result_event_json(const TableResult& table, int64_t time, Output& output);

}  // namespace lockstep::inline report
