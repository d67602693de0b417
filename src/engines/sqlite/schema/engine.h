#pragma once

#include "schema/engine.h"

namespace lockstep::schema::sqlite {

const Engine& engine();

}  // namespace lockstep::schema::sqlite

namespace lockstep::schema::migrate {
const Driver& sqlite_driver();
}

namespace lockstep::schema::across {
TableOutline outline_sqlite(const Object& table, const Snapshot& state, const Links& links);
}
