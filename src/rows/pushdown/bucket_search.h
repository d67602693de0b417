#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rows/pushdown/hash_plan.h"
#include "rows/snapshots.h"
#include "value/hash.h"

namespace lockstep::inline rows {

// Where two tables can differ, as the engines' own hashes tell.
struct Suspects {
  Both<Totals> totals;  // Of the whole tables. The sums are not those that streaming gives.

  // Every row outside these conditions has an equal partner and a unique key. They are empty where
  // so much differs that the tables are best read whole.
  Both<std::vector<std::string>> conditions;
  Both<uint64_t> rows{};  // That meet them.

  std::optional<int64_t> highest_target_key;  // Known only of an integer key.
};

// Both connections must have a pushdown. Throws PUSHDOWN_UNAVAILABLE, with the reason, if the
// engines cannot hash these tables; the snapshots are then still open.
Suspects find_suspects(Snapshots& snapshots);

Error changed_between_passes();

}  // namespace lockstep::inline rows
