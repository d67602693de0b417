#pragma once

#include <vector>

#include "base/json_writer.h"
#include "base/output.h"
#include "config/mapping.h"
#include "rows/plan/advice.h"

namespace lockstep::inline report {

struct ProposedMapping {
  Mapping mapping;
  std::vector<Advice> advice;
};

struct Proposal {
  std::vector<ProposedMapping> mappings;
  std::vector<Notice> notices;
  std::vector<std::string> excluded_tables;  // Globs of what was left out on purpose.
};

void write_proposal_text(const Proposal& proposal, Output& output);

// Into an object that the caller has begun.
void write_proposal_members(const Proposal& proposal, JsonWriter& json);

}  // namespace lockstep::inline report
