#pragma once

#include "sql/pushdown.h"

namespace lockstep::trino {

const Pushdown& pushdown();

}  // namespace lockstep::trino
