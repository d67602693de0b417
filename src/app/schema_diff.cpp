#include "app/schema_diff.h"

#include <algorithm>
#include "base/text.h"
#include "schema/across/losses.h"
#include "schema/model/snapshot_file.h"

namespace lockstep::inline app {

schema::Plan diff_schemas(const SchemaDiffRequest& request) {
  schema::StateReader reader(request.states);
  std::vector<schema::Snapshot> states = reader.read({request.from, request.to});
  if (states[0].engine != states[1].engine) {
    if (request.verify || request.needs_sql) {
      throw make_error(
          "ENGINE_MISMATCH",
          "from {} to {} there is a report but no SQL; leave out --format sql and --verify",
          states[0].engine, states[1].engine);
    }
    return schema::across::find_losses(states[request.down ? 1 : 0], states[request.down ? 0 : 1],
                                       request.compare);
  }
  const schema::Comparison comparison(states[0], states[1], request.compare);
  schema::Plan plan =
      comparison.plan(request.down ? schema::Direction::down : schema::Direction::up);
  if (const auto blocked = std::ranges::find_if(plan.operations, &schema::Operation::is_blocked);
      request.needs_sql && blocked != plan.operations.end()) {
    throw make_error("DEPENDENCY_MISSING", "the script would fail to {} {}: {}",
                     replace_all(blocked->type, "_", " "), blocked->object, blocked->reason);
  }
  if (request.verify && plan.verdict() != Verdict::match) {
    comparison.verify(reader.scratch(comparison.engine(), states.data()));
    plan.verified = true;
  }
  const std::vector<Notice> notices = reader.notices();
  plan.notices.insert(plan.notices.begin(), notices.begin(), notices.end());
  return plan;
}

SchemaSnapshot snapshot_schema(const std::string& state, const schema::StateOptions& options) {
  schema::StateReader reader(options);
  std::string json = schema::format_snapshot(reader.read({state}).front());
  return {.json = std::move(json), .notices = reader.notices()};
}

}  // namespace lockstep::inline app
