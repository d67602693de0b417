#include "engines/clickhouse/engine.h"

#include "engines/clickhouse/connection.h"
#include "engines/clickhouse/schema/engine.h"
#include "engines/clickhouse/scratch.h"
#include "engines/clickhouse/writer.h"

namespace lockstep::clickhouse {

Engine engine() {
  return {.name = "clickhouse",
          .schemes = {"clickhouse"},
          .open = open_connection,
          .open_writer = open_writer,
          .scratch_sql = scratch_sql,
          .schema = &schema::clickhouse::engine(),
          .verifications = {verified_live("clickhouse", "ClickHouse", "clickhouse://", "26.7")}};
}

}  // namespace lockstep::clickhouse
