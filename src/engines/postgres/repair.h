#pragma once

#include "engines/postgres/client.h"
#include "sql/repair_target.h"

namespace lockstep::postgres {

RepairTarget describe_repair(Client& client, const Table& table);

}  // namespace lockstep::postgres
