#pragma once

#include "source/engine.h"
#include "sql/writer.h"

namespace lockstep::sqlite {

std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options);

}  // namespace lockstep::sqlite
