#pragma once

#include "engines/postgres/client.h"
#include "source/replication.h"
#include "source/table.h"

namespace lockstep::postgres {

LogEnd read_log_end(Client& client);

// That of a standby, or those of the subscriptions that have copied the table.
std::vector<Upstream> read_upstreams(Client& client, const TableName& table);

}  // namespace lockstep::postgres
