#pragma once

#include "engines/mysql/client.h"
#include "source/replication.h"

namespace lockstep::mysql {

// One number for a place in the binary log, which rises from file to file.
uint64_t log_position(std::string_view file, uint64_t offset);

// SHOW MASTER STATUS, in the server's own words. Empty if it keeps no log.
Client::Record read_log_status(Client& client);

LogEnd read_log_end(Client& client);
std::vector<Upstream> read_upstreams(Client& client);

}  // namespace lockstep::mysql
