#include "engines/clickhouse/schema/engine.h"

#include "engines/clickhouse/schema/handlers.h"
#include "engines/clickhouse/schema/rename.h"
#include "engines/clickhouse/schema/scratch.h"
#include "engines/clickhouse/schema/server.h"
#include "engines/clickhouse/schema/statements.h"
#include "schema/diff/changes.h"

namespace lockstep::schema::clickhouse {
namespace {

constexpr const char* kModelWriter =
#include "clickhouse/schema/write_models.py.inc"
    ;

class ClickHouseEngine : public Engine {
 public:
  std::string_view name() const override { return "clickhouse"; }
  const migrate::Driver& migrations() const override { return migrate::clickhouse_driver(); }
  across::TableOutline outline(const Object& table, const Snapshot& state,
                               const Links& links) const override {
    return across::outline_clickhouse(table, state, links);
  }
  std::string_view default_schema() const override { return ""; }
  std::string_view model_dialect() const override { return name(); }
  std::string_view model_writer() const override { return kModelWriter; }

  const Handler* find_handler(std::string_view kind) const override {
    return clickhouse::find_handler(kind);
  }

  Snapshot read(const Location& location, const SessionOptions& session) const override {
    Client client(location, session, Access::read_only);
    return read_database(client);
  }

  std::unique_ptr<Scratch> open_scratch(const ScratchOptions& options) const override {
    return open_server_scratch(options);
  }

  std::vector<Operation> rename(Snapshot& from, const Snapshot& /*to*/,
                                const std::vector<Rename>& renames) const override {
    return apply_renames(from, renames);
  }

  void finish(std::vector<Operation>& operations, const Changes& changes) const override {
    finish_operations(operations, changes.options().cluster);
  }

  std::string script(const std::vector<Operation>& operations,
                     const PlanOptions& /*options*/) const override {
    return script_of(operations);
  }
};

}  // namespace

const Engine& engine() {
  static const ClickHouseEngine instance;
  return instance;
}

}  // namespace lockstep::schema::clickhouse
