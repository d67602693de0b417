#pragma once

#include "source/engine.h"

namespace lockstep::clickhouse {

Engine engine();

}  // namespace lockstep::clickhouse
