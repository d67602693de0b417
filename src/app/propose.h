#pragma once

#include <set>
#include <string>
#include <vector>

#include "app/runner.h"
#include "config/contract.h"
#include "report/proposal_report.h"

namespace lockstep::inline app {

struct ProposalRequest {
  Both<std::string> locations;
  Both<std::string> connections{"source", "target"};  // The names that the mappings use.
  Both<std::string> schemas;
  std::vector<std::string> tables;           // "name" or "source=target". None is all.
  std::vector<std::string> excluded_tables;  // Globs.

  // Mappings that exist. Their tables get no second one, and their names are not used again.
  std::vector<Mapping> existing;
  // For each side, all the connections of those mappings that lead to its location.
  Both<std::set<std::string>> aliases;
};

// Proposes a mapping for each table, and writes nothing.
Proposal propose(const ProposalRequest& request, const RunSettings& settings, Progress& progress);

// The section `mappings` for a proposal, with each reason as a comment.
Node mappings_node(const Proposal& proposal, const ConnectionMap& connections);

// A new mapping file.
std::string contract_text(const Proposal& proposal, const ConnectionMap& connections);

}  // namespace lockstep::inline app
