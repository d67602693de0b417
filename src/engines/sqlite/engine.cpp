#include "engines/sqlite/engine.h"

#include "engines/sqlite/connection.h"
#include "engines/sqlite/schema/engine.h"
#include "engines/sqlite/scratch.h"
#include "engines/sqlite/writer.h"

namespace lockstep::sqlite {

Engine engine() {
  return {.name = "sqlite",
          .schemes = {"sqlite", "file"},
          .address = Engine::Address::path,
          .open = open_connection,
          .open_writer = open_writer,
          .scratch_sql = scratch_sql,
          .schema = &schema::sqlite::engine(),
          .verifications = {verified_live("sqlite", "SQLite", "sqlite:///", "3.40, 3.54")}};
}

}  // namespace lockstep::sqlite
