#pragma once

#include "rows/plan/column_pairing.h"

// The columns of a text file have no types and loosely typed names, so each takes those of the
// column that it faces. Other tables are left as they are.
namespace lockstep::inline rows {

void adopt_names(Both<Table>& tables, const CompareOptions& options);

// `pairing` and `key` point into `tables`.
void adopt_types(Both<Table>& tables, const ColumnPairing& pairing, const KeyChoice& key,
                 bool with_values);

}  // namespace lockstep::inline rows
