#pragma once

#include "schema/engine.h"

namespace lockstep::schema::clickhouse {

// See Engine::rename. Views keep their text, and so differ from the new ones and are replaced.
std::vector<Operation> apply_renames(Snapshot& from, const std::vector<Rename>& renames);

}  // namespace lockstep::schema::clickhouse
