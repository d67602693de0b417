#pragma once

#include <vector>

#include "schema/engine.h"

namespace lockstep::schema::postgres {

// Engine::rename. Sequences that were named after a renamed table or column are renamed along with
// it.
std::vector<Operation> apply_renames(Snapshot& from, const Snapshot& to,
                                     const std::vector<Rename>& renames);

}  // namespace lockstep::schema::postgres
