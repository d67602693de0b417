#pragma once

#include "source/engine.h"
#include "sql/connection.h"

namespace lockstep::mysql {

std::unique_ptr<RowSource> open_connection(const Location& location, const SessionOptions& options);

}  // namespace lockstep::mysql
