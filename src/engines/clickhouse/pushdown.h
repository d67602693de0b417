#pragma once

#include "sql/pushdown.h"

namespace lockstep::clickhouse {

const Pushdown& pushdown();

}  // namespace lockstep::clickhouse
