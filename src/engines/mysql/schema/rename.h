#pragma once

#include "schema/engine.h"

namespace lockstep::schema::mysql {

// Does Engine::rename. The server leaves the text of views, triggers and routines as it is.
std::vector<Operation> apply_renames(Snapshot& state, const std::vector<Rename>& renames);

}  // namespace lockstep::schema::mysql
