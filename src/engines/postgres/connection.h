#pragma once

#include "source/engine.h"
#include "sql/connection.h"

namespace lockstep::postgres {

std::unique_ptr<RowSource> open_connection(const Location& location, const SessionOptions& options);

}  // namespace lockstep::postgres
