#pragma once

#include <string>
#include <vector>

#include "store/runs.h"

namespace lockstep::inline store {

// A mapping's baselines are those of its matches and mismatches that no later comparison has taken
// into account. There are several after runs that overlapped, and each may know of a mismatch that
// the others do not.
struct Baselines {
  std::vector<int64_t> ids;
  std::vector<StoredResult> results;  // The last saved first.

  // False if one has been deleted, and with it what it knew.
  bool are_whole() const { return results.size() == ids.size(); }
};

Baselines read_baselines(Store& store, const std::string& mapping);

// Belongs in the transaction that saves the result. `superseded` are the baselines that were read
// before its comparison began.
void replace_baselines(Store& store, const std::string& mapping,
                       const std::vector<int64_t>& superseded, int64_t result);

}  // namespace lockstep::inline store
