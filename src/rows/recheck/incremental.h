#pragma once

#include <string>

#include "rows/recheck/watermark.h"
#include "rows/stream/stream.h"

namespace lockstep::inline rows {

// What an earlier comparison of the same tables, under the same rules, leaves to the next.
struct Baseline {
  std::string watermark;  // Empty if there is nothing to build on.
  std::vector<std::string> key;
  ComparedScope compared_scope;
  DifferenceSource open;
};

// Compares the rows that changed on either side since the baseline, and its open keys. The totals
// are those of the changed rows.
StreamOutcome compare_changes(Snapshots& snapshots, const Watermark& watermark,
                              const Baseline& baseline, Findings& findings);

}  // namespace lockstep::inline rows
