#pragma once

#include "sql/dialect.h"

namespace lockstep::clickhouse {

// With `final`, a table is read as its background merges will leave it.
const Dialect& dialect(bool final = false);

}  // namespace lockstep::clickhouse
