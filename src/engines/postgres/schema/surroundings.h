#pragma once

#include <vector>
#include "schema/model/operation.h"
#include "schema/model/spec.h"

namespace lockstep::schema::postgres {

// Blocks the operations that name a role or a tablespace which the server lacks. Only a state that
// was read from a database knows its server's.
void require_surroundings(std::vector<Operation>& operations, const Spec& surroundings);

}  // namespace lockstep::schema::postgres
