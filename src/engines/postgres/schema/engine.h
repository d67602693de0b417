#pragma once

#include "schema/engine.h"

namespace lockstep::schema::postgres {

const Engine& engine();

}  // namespace lockstep::schema::postgres

namespace lockstep::schema::migrate {
const Driver& postgres_driver();
}

namespace lockstep::schema::across {
TableOutline outline_postgres(const Object& table, const Snapshot& state, const Links& links);
}
