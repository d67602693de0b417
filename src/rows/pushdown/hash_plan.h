#pragma once

#include <vector>

#include "rows/plan/plan.h"
#include "sql/pushdown.h"

namespace lockstep::inline rows {

inline constexpr const char* kPushdownUnavailable = "PUSHDOWN_UNAVAILABLE";

// What the engines hash of each row. Two rows with equal `row` fields are equal under the plan's
// rules. The reverse need not hold: a rule that SQL does not apply only has more rows read.
struct HashPlan {
  Both<std::vector<Field>> row;

  // The key less all that the key match overlooks, so that keys which it could take for one fall
  // into one bucket. Without a key it is the row.
  Both<std::vector<Field>> key;

  // Whether keys that an index tells apart can be equal here.
  bool merges_keys = false;
};

// Throws PUSHDOWN_UNAVAILABLE, naming a column that the two engines cannot write alike.
HashPlan make_hash_plan(const Plan& plan, const Both<const Pushdown*>& engines);

}  // namespace lockstep::inline rows
