#pragma once

#include "source/engine.h"
#include "sql/connection.h"

namespace lockstep::clickhouse {

std::unique_ptr<RowSource> open_connection(const Location& location, const SessionOptions& options);

}  // namespace lockstep::clickhouse
