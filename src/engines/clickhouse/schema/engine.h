#pragma once

#include "schema/engine.h"

namespace lockstep::schema::clickhouse {

const Engine& engine();

}  // namespace lockstep::schema::clickhouse
