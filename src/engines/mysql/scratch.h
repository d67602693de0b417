#pragma once

#include "sql/connection.h"
#include "sql/scratch.h"

namespace lockstep::mysql {

ScratchSql scratch_tables(bool is_mariadb);
ScratchSql scratch_sql(Connection& connection);

}  // namespace lockstep::mysql
