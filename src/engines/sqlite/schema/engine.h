#pragma once

#include "schema/engine.h"

namespace lockstep::schema::sqlite {

const Engine& engine();

}  // namespace lockstep::schema::sqlite
