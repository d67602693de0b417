#pragma once

#include <functional>
#include <optional>

#include "rows/explain/causes.h"
#include "rows/result.h"
#include "rows/snapshots.h"

namespace lockstep::inline rows {

// Looks the differences of `result`, which must list them all, up again in fresh snapshots, as
// often as the options say or until none is left. Those that converge are counted as in flight, and
// those whose rows changed since the look before are unsettled.
void recheck_lag(const Connections& connections, const CompareOptions& options,
                 const Workspace& workspace, const std::optional<TargetFacts>& target,
                 TableResult& result);

// Retests `open` and no other row, into a partial result. `judge` is told of each key in turn
// whether it is now proved to agree; that counts only once this has returned.
void recheck_keys(const Connections& connections, const CompareOptions& options,
                  const Workspace& workspace, const DifferenceSource& open,
                  const std::function<void(bool is_resolved)>& judge, TableResult& result);

}  // namespace lockstep::inline rows
