#pragma once

#include <string>

#include "rows/repair/table_repair.h"

namespace lockstep::inline rows {

// RowRepair::sql. `values` has a place for each of the plan's columns, and holds those to write.
std::string statement_for(const TableRepair& repair, const RowRepair& row, Row values);

}  // namespace lockstep::inline rows
