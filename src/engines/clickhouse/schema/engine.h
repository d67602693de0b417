#pragma once

#include "schema/engine.h"

namespace lockstep::schema::clickhouse {

const Engine& engine();

}  // namespace lockstep::schema::clickhouse

namespace lockstep::schema::migrate {
const Driver& clickhouse_driver();
}

namespace lockstep::schema::across {
TableOutline outline_clickhouse(const Object& table, const Snapshot& state, const Links& links);
}
