#pragma once

#include "source/engine.h"

namespace lockstep::mysql {

Engine engine();

}  // namespace lockstep::mysql
