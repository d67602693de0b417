#include "engines/trino/engine.h"

#include "engines/trino/connection.h"
#include "engines/trino/scratch.h"
#include "engines/trino/writer.h"

namespace lockstep::trino {

Engine engine() {
  return {.name = "trino",
          .schemes = {"trino"},
          .open = open_connection,
          .open_writer = open_writer,
          .scratch_sql = scratch_sql,
          .verifications = {verified_live("trino", "Trino", "trino://", "434")}};
}

}  // namespace lockstep::trino
