#pragma once

#include <functional>
#include <optional>

#include "rows/explain/causes.h"
#include "rows/result.h"
#include "rows/snapshots.h"

// Gives a replica the time that `max_lag` allows.
namespace lockstep::inline rows {

// Watches the differences of `result`, which must list them all, until each is right or its time is
// up. The right ones are counted as in flight.
void settle_lag(const Connections& connections, const CompareOptions& options,
                const Workspace& workspace, const std::optional<TargetFacts>& target,
                TableResult& result);

// As recheck_keys.
void settle_keys(const Connections& connections, const CompareOptions& options,
                 const Workspace& workspace, const DifferenceSource& open,
                 const std::function<void(bool is_resolved)>& judge, TableResult& result);

// Throws DATA_CHANGED unless the snapshots have just these columns and types.
void require_scope(const Snapshots& snapshots, const ComparedScope& scope);

// Adds the advice for unsettled rows, if the result has any.
void advise_on_unsettled(std::chrono::milliseconds max_lag, TableResult& result);

}  // namespace lockstep::inline rows
