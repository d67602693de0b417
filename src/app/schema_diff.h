#pragma once

#include <string>
#include <vector>

#include "schema/diff/comparison.h"
#include "schema/states/state.h"

namespace lockstep::inline app {

struct SchemaDiffRequest {
  std::string from;
  std::string to;
  schema::StateOptions states;
  schema::CompareOptions compare;
  bool down = false;
  bool verify = false;
  bool needs_sql = false;
};

// Any scratch is gone when these return or throw.

schema::Plan diff_schemas(const SchemaDiffRequest& request);

struct SchemaSnapshot {
  std::string json;
  std::vector<Notice> notices;
};

SchemaSnapshot snapshot_schema(const std::string& state, const schema::StateOptions& options);

}  // namespace lockstep::inline app
