#pragma once

#include "source/engine.h"

namespace lockstep::trino {

Engine engine();

}  // namespace lockstep::trino
