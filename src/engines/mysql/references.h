#pragma once

#include <vector>

#include "engines/mysql/client.h"
#include "sql/repair_target.h"

namespace lockstep::mysql {

// The foreign keys that refer to an InnoDB table. The catalog hides those of tables on which the
// user has no privilege, so unless it is sure to show all, one more stands for the hidden ones.
std::vector<Reference> references_to(Client& client, const Table& table);

}  // namespace lockstep::mysql
