#pragma once

#include "source/change_log.h"

namespace lockstep::mysql {

// The binary log, read as a replica would.
std::unique_ptr<ChangeLog> open_log(const Location& location, const SessionOptions& options,
                                    std::vector<LoggedTable> tables);

}  // namespace lockstep::mysql
