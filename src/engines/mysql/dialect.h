#pragma once

#include "sql/dialect.h"

namespace lockstep::mysql {

const Dialect& dialect();

}  // namespace lockstep::mysql
