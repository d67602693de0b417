#include "base/text.h"
#include "engines/clickhouse/schema/engine.h"
#include "engines/mysql/schema/engine.h"
#include "engines/postgres/schema/engine.h"
#include "engines/sqlite/schema/engine.h"
#include "schema/engine.h"

namespace lockstep::schema {

const std::vector<const Engine*>& engines() {
  static const std::vector<const Engine*> all{
      &postgres::engine(),
      &mysql::engine(),
      &sqlite::engine(),
      &clickhouse::engine(),
  };
  return all;
}

namespace {

Error unknown_engine(std::string_view what) {
  std::vector<std::string> names;
  for (const Engine* engine : engines()) {
    names.emplace_back(engine->name());
  }
  return config_error("UNKNOWN_ENGINE", "schemas of '{}' cannot be compared; the engines are: {}",
                      what, join(names, ", "));
}

}  // namespace

const Engine& engine_named(std::string_view name) {
  for (const Engine* engine : engines()) {
    if (engine->name() == name || engine->accepts({.scheme = std::string(name)})) {
      return *engine;
    }
  }
  throw unknown_engine(name);
}

const Engine& engine_at(const Location& location) {
  for (const Engine* engine : engines()) {
    if (engine->accepts(location)) {
      return *engine;
    }
  }
  throw unknown_engine(location.display());
}

void Engine::finish(std::vector<Operation>& /*operations*/, const PlanOptions& options) const {
  if (!options.cluster.empty()) {
    throw config_error("INVALID_OPTION", "--cluster is for ClickHouse, not for {}", name());
  }
}

const Handler& Engine::handler(const Object& object) const {
  if (const Handler* found = find_handler(object.kind)) {
    return *found;
  }
  throw config_error("SNAPSHOT_DAMAGED", "{} has no objects of the kind '{}'", name(), object.kind);
}

}  // namespace lockstep::schema
