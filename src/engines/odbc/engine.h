#pragma once

#include "source/engine.h"

namespace lockstep::odbc {

Engine engine();

}  // namespace lockstep::odbc
