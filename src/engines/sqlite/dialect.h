#pragma once

#include "sql/dialect.h"

namespace lockstep::sqlite {

const Dialect& dialect();

}  // namespace lockstep::sqlite
