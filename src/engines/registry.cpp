#include "source/engine.h"

#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/connection.h"
#include "engines/csv/connection.h"
#include "engines/mysql/connection.h"
#include "engines/odbc/connection.h"
#include "engines/postgres/connection.h"
#include "engines/sqlite/connection.h"
#include "engines/trino/connection.h"

namespace lockstep {
namespace {

const std::vector<Engine>& engines() {
  static const std::vector<Engine> all{
      postgres::engine(), mysql::engine(), clickhouse::engine(), trino::engine(),
      odbc::engine(),     csv::engine(),   sqlite::engine(),
  };
  return all;
}

}  // namespace

const Engine& engine_for(const Location& location) {
  std::vector<std::string> known;
  for (const Engine& engine : engines()) {
    if (std::ranges::find(engine.schemes, location.scheme) != engine.schemes.end() ||
        (location.scheme == "file" && engine.claims_path != nullptr &&
         engine.claims_path(location.path))) {
      return engine;
    }
    known.insert(known.end(), engine.schemes.begin(), engine.schemes.end());
  }
  std::erase(known, "file");
  throw config_error("INVALID_LOCATION", "no engine has the scheme '{}'; the schemes are {}",
                     location.scheme, join(known, ", "));
}

std::unique_ptr<Connection> connect(const Location& location, const SessionOptions& options) {
  const Engine& engine = engine_for(location);
  try {
    return engine.connect(location, options);
  } catch (const Error& error) {
    throw error.within("cannot open " + location.display());
  }
}

std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options) {
  const Engine& engine = engine_for(location);
  if (engine.open_writer == nullptr) {
    throw config_error("READ_ONLY", "Lockstep does not write to {}", location.display());
  }
  try {
    return engine.open_writer(location, options);
  } catch (const Error& error) {
    throw error.within("cannot open " + location.display());
  }
}

}  // namespace lockstep
