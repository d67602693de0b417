#pragma once

#include <memory>
#include "source/location.h"
#include "source/row_source.h"
#include "source/session.h"

namespace lockstep::duckdb {

std::unique_ptr<RowSource> open_connection(const Location& location, const SessionOptions& options);

}  // namespace lockstep::duckdb
