#pragma once

#include "schema/diff/changes.h"

namespace lockstep::schema::postgres {

// Engine::set_default_schema.
void move_default_schema(Snapshot& state, const std::string& name);

// Takes the default schema out of the SQL, so that it runs in whichever is first on the path.
void make_portable(std::vector<Operation>& operations, const Changes& changes);

}  // namespace lockstep::schema::postgres
