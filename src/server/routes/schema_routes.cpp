#include "app/schema_diff.h"
#include "base/text.h"
#include "report/schema_report.h"
#include "server/routes/call.h"
#include "source/engine.h"
#include "sql/writer.h"

namespace lockstep::server {
namespace {

// As a schema state, a folder of CSV files would be taken for one of SQL scripts.
std::string schema_state(const Call& call, const std::string& connection) {
  std::string location = call.location_of(connection);
  if (!contains(location, "://") && engine_for(parse_location(location)).schema == nullptr) {
    throw make_error("UNKNOWN_ENGINE", "connection '{}' has no schema that can be compared",
                     connection);
  }
  return location;
}

Response schema_drift(const Call& call) {
  SchemaDiffRequest request{.states = {.session = call.run_settings().session}};
  call.read_body([&](Members& members) {
    members.text("from", request.from);
    members.text("to", request.to);
    members.names("include", request.compare.filter.include);
    members.names("exclude", request.compare.filter.exclude);
    members.names("rename", request.compare.renames);
  });
  request.from = schema_state(call, request.from);
  request.to = schema_state(call, request.to);
  const schema::Plan plan = diff_schemas(request);
  std::string report;
  Output output(&report);
  write_plan_json(plan, output);
  return json_response(
      [&](JsonWriter& json) { json.key("diff").raw(trim(report)).member("sql", plan.script); });
}

}  // namespace

std::vector<Route> schema_routes() {
  return {{"POST", "/api/v1/schema/diff", Role::operator_, schema_drift, {}, true}};
}

}  // namespace lockstep::server
