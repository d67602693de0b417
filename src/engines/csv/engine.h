#pragma once

#include "source/engine.h"

namespace lockstep::csv {

Engine engine();

}  // namespace lockstep::csv
