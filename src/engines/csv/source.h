#pragma once

#include "source/engine.h"

namespace lockstep::csv {

std::unique_ptr<RowSource> open_files(const Location& location, const SessionOptions& options);

}  // namespace lockstep::csv
