#include "engines/duckdb/engine.h"

#include "base/text.h"
#include "engines/duckdb/connection.h"
#include "engines/duckdb/scratch.h"

namespace lockstep::duckdb {
namespace {

bool is_duckdb_path(const std::string& path) {
  return to_lower(path).ends_with(".duckdb") || to_lower(path).ends_with(".ddb");
}

}  // namespace

Engine engine() {
  return {.name = "duckdb",
          .schemes = {"duckdb"},
          .address = Engine::Address::path,
          .claims_path = is_duckdb_path,
          .open = open_connection,
          .open_writer = open_writer,
          .scratch_sql = scratch_sql,
          .verifications = {verified_live("duckdb", "DuckDB", "duckdb:///", "1.5")}};
}

}  // namespace lockstep::duckdb
