#pragma once

#include "source/engine.h"

namespace lockstep::postgres {

Engine engine();

}  // namespace lockstep::postgres
