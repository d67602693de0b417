#include "engines/postgres/engine.h"

#include "engines/postgres/connection.h"
#include "engines/postgres/log/change_log.h"
#include "engines/postgres/schema/engine.h"
#include "engines/postgres/scratch.h"
#include "engines/postgres/writer.h"

namespace lockstep::postgres {

Engine engine() {
  return {.name = "postgres",
          .schemes = {"postgresql"},
          .open = open_connection,
          .open_writer = open_writer,
          .open_log = open_log,
          .scratch_sql = scratch_sql,
          .schema = &schema::postgres::engine(),
          .verifications = {verified_live("postgres", "PostgreSQL", "postgresql://", "15, 18")}};
}

}  // namespace lockstep::postgres
