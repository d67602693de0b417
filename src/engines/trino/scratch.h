#pragma once

#include "sql/connection.h"
#include "sql/scratch.h"

namespace lockstep::trino {

ScratchSql scratch_sql(Connection& connection);

}  // namespace lockstep::trino
