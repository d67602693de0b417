#pragma once

#include "sql/pushdown.h"

namespace lockstep::postgres {

const Pushdown& pushdown();

}  // namespace lockstep::postgres
