#pragma once

#include "sql/dialect.h"

namespace lockstep::postgres {

const Dialect& dialect();

}  // namespace lockstep::postgres
