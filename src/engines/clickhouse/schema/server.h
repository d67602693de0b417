#pragma once

#include "engines/clickhouse/client.h"
#include "schema/model/object.h"

namespace lockstep::schema::clickhouse {

using lockstep::clickhouse::Client;

// The client's database. A definition that the parser does not know is listed as unmodelled.
Snapshot read_database(Client& client);

}  // namespace lockstep::schema::clickhouse
