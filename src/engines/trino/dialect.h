#pragma once

#include "sql/dialect.h"

namespace lockstep::trino {

const Dialect& dialect();

}  // namespace lockstep::trino
