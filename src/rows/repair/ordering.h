#pragma once

#include <span>
#include <vector>

#include "rows/repair/table_repair.h"

namespace lockstep::inline rows {

// The pending rows, in an order that foreign keys and unique indexes allow wherever one order can.
std::vector<RowRepair*> order_repairs(std::span<TableRepair> tables);

}  // namespace lockstep::inline rows
