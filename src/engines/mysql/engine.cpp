#include "engines/mysql/engine.h"

#include "engines/mysql/connection.h"
#include "engines/mysql/log/change_log.h"
#include "engines/mysql/schema/engine.h"
#include "engines/mysql/scratch.h"
#include "engines/mysql/writer.h"

namespace lockstep::mysql {

Engine engine() {
  return {.name = "mysql",
          .schemes = {"mysql", "mariadb"},
          .open = open_connection,
          .open_writer = open_writer,
          .open_log = open_log,
          .scratch_sql = scratch_sql,
          .schema = &schema::mysql::engine(),
          .verifications = {verified_live("mysql", "MySQL", "mysql://", "8.4, 9.6"),
                            verified_live("mariadb", "MariaDB", "mariadb://", "10.11")}};
}

}  // namespace lockstep::mysql
