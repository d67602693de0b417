#pragma once

#include <functional>
#include <span>
#include <string>

#include "rows/repair/table_repair.h"
#include "sql/connection.h"

namespace lockstep::inline rows {

using Reader = std::function<void(const Select&, const RowHandler&)>;

// Visits what the target holds under the keys of `rows`, within its filter and where `condition`
// holds, if there is one. Each visit names its key's place in `rows`.
void read_target_rows(const TableRepair& repair, std::span<RowRepair* const> rows,
                      const std::string& condition, const Reader& read,
                      const std::function<void(size_t, Row)>& visit);

}  // namespace lockstep::inline rows
