#pragma once

#include "rows/options.h"
#include "source/table.h"

namespace lockstep {

// A text file's columns have no types and loosely typed names. This gives each the name and the
// type of the column that it faces. Other tables are left as they are.
void fit_text_files(Both<Table>& tables, const CompareOptions& options, bool with_values);

}  // namespace lockstep
