#pragma once

#include <string>
#include <vector>
#include "schema/lint/finding.h"
#include "schema/states/state.h"

namespace lockstep::inline app {

struct SchemaLintRequest {
  std::vector<std::string> files;  // In the order to run them.
  std::string base;
  schema::StateOptions states;
};

// Any scratch is gone when this returns or throws.
schema::lint::Report lint_files(const SchemaLintRequest& request);

}  // namespace lockstep::inline app
