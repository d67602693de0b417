#pragma once

#include <string>
#include <vector>

#include "rows/findings.h"
#include "rows/snapshots.h"
#include "rows/stream/candidate_keys.h"

namespace lockstep::inline rows {

// What a pass over one side read, so that a second pass can read the same and be held to it.
struct FirstPass {
  std::vector<std::string> conditions;
  Totals totals;
};

// Reads the candidates' rows again, by keyed lookup or else by a second scan, and decides every one
// of them. Throws DATA_CHANGED if the rows are no longer those that the first pass saw.
void diff_fields(Snapshots& snapshots, const CandidateKeys& candidates,
                 const Both<FirstPass>& first_pass, Findings& findings);

}  // namespace lockstep::inline rows
