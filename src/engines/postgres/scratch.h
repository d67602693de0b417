#pragma once

#include "sql/connection.h"
#include "sql/scratch.h"

namespace lockstep::postgres {

ScratchSql scratch_tables();
ScratchSql scratch_sql(Connection& connection);

}  // namespace lockstep::postgres
