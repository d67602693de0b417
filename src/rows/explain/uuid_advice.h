#pragma once

#include "rows/explain/key_twins.h"
#include "rows/snapshots.h"

namespace lockstep::inline rows {

// KEY_FORMAT_MISMATCH for UUIDs that the sides write differently, with an expression that pairs
// them.
std::vector<Notice> uuid_key_notices(const Snapshots& snapshots, const KeyTwins& twins);

}  // namespace lockstep::inline rows
