#pragma once

#include "sql/connection.h"
#include "sql/scratch.h"

namespace lockstep::clickhouse {

ScratchSql scratch_sql(Connection& connection);

}  // namespace lockstep::clickhouse
