#pragma once

#include "sql/scratch.h"
#include "sql/writer.h"

namespace lockstep::duckdb {

// Only the conformance suite writes to DuckDB.
std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options);

ScratchSql scratch_sql(Connection& connection);

}  // namespace lockstep::duckdb
