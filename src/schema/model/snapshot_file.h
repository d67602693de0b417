#pragma once

#include <string>
#include <string_view>

#include "schema/model/object.h"

namespace lockstep::schema {

// JSON with a line for each object, sorted by name. Equal snapshots give equal bytes.
std::string format_snapshot(const Snapshot& snapshot);

// Throws SNAPSHOT_DAMAGED or SNAPSHOT_TOO_NEW. Unknown members are passed over, so later releases
// can add some without a new format number.
Snapshot parse_snapshot(std::string_view json);

Snapshot read_snapshot(const std::string& path);

}  // namespace lockstep::schema
