#pragma once

#include "schema/engine.h"

namespace lockstep::schema::postgres {

const Engine& engine();

}  // namespace lockstep::schema::postgres
