#pragma once

#include "rows/repair/table_repair.h"

namespace lockstep::inline rows {

// Gives each pending row its statement and its key in the target. A row is withheld if a column
// would refuse the source's value, or store one that does not equal it under the mapping's rules.
// It must run in the snapshot in which the target was described.
void rehearse(TableRepair& repair);

}  // namespace lockstep::inline rows
