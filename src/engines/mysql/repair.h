#pragma once

#include "engines/mysql/client.h"
#include "sql/repair_target.h"

namespace lockstep::mysql {

RepairTarget describe_repair(Client& client, const Table& table);

}  // namespace lockstep::mysql
