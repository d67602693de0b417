#pragma once

#include "source/engine.h"

namespace lockstep::sqlite {

Engine engine();

}  // namespace lockstep::sqlite
