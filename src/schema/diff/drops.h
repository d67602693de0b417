#pragma once

#include "schema/diff/changes.h"
#include "schema/model/operation.h"

namespace lockstep::schema {

// The objects of the first state that the plan drops for good: not with their parent, not to rename
// them, and not to make room for another.
Links::Objects plain_drops(const Changes& changes);

// Throws if a plan under --no-drops would still drop data, to free a name.
void refuse_needed_drops(const std::vector<Operation>& operations);

}  // namespace lockstep::schema
