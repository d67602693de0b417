#pragma once

#include <vector>

#include "base/output.h"
#include "schema/migrate/outcome.h"

namespace lockstep::inline report {

// The error is left to the caller.
void write_outcome_text(const schema::migrate::Outcome& outcome, Output& output);

void write_outcome_markdown(const schema::migrate::Outcome& outcome, Output& output);
void write_outcomes_json(const std::vector<schema::migrate::Outcome>& outcomes, Output& output);

// The highest of them.
Verdict verdict_of(const std::vector<schema::migrate::Outcome>& outcomes);

}  // namespace lockstep::inline report
