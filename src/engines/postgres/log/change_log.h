#pragma once

#include "source/change_log.h"

namespace lockstep::postgres {

// Logical decoding through a temporary slot. Its plugin is test_decoding, since pgoutput needs a
// publication, which would outlive the connection.
std::unique_ptr<ChangeLog> open_log(const Location& location, const SessionOptions& options,
                                    std::vector<LoggedTable> tables);

}  // namespace lockstep::postgres
