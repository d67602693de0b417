#pragma once

#include <vector>

#include "rows/repair/table_repair.h"

namespace lockstep::inline rows {

// What the repair leaves out and why, and what its rows mean for the target's later writes. No
// notice quotes a value other than a key.
std::vector<Notice> notices_of(const TableRepair& repair);

}  // namespace lockstep::inline rows
