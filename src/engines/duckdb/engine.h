#pragma once

#include "source/engine.h"

namespace lockstep::duckdb {

Engine engine();

}  // namespace lockstep::duckdb
