#pragma once

#include "rows/result.h"
#include "server/http/message.h"

namespace lockstep::server {

// A line for each row that a side lacks, and for each differing column of a changed row. No cell
// can be taken for a formula.
void write_mismatch_csv(const TableResult& table, const BodySink& write);

}  // namespace lockstep::server
