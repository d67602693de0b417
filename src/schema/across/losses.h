#pragma once

#include "schema/diff/comparison.h"

namespace lockstep::schema::across {

// What moving the rows of `source` into the tables of `target`, on another engine, would lose or
// fail on. The operations of the result are findings, and have no SQL.
Plan find_losses(const Snapshot& source, const Snapshot& target, const CompareOptions& options);

}  // namespace lockstep::schema::across
