#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "rows/side.h"
#include "sql/pushdown.h"
#include "value/hash.h"

namespace lockstep::inline rows {

// Every row has a position: its key, if that is a dense integer, or else a hash of its key. A
// bucket holds the positions that give one quotient, so a narrower width splits each bucket and
// joins none.

inline constexpr int64_t kNullBucket = std::numeric_limits<int64_t>::min();

struct Bucket {
  Totals totals;
  bool may_repeat_keys = false;
};

using Buckets = std::map<int64_t, Bucket>;

// Some buckets of one width, and what each side holds in them.
struct Selection {
  uint64_t width = 0;
  std::vector<int64_t> buckets;  // In order.
  Both<Totals> totals;

  uint64_t rows() const { return std::max(totals[source_side].rows, totals[target_side].rows); }
};

// The buckets that differ, or in which a key may be repeated.
Selection select_differing(const Both<Buckets>& buckets, uint64_t width);

Totals totals_of(const Buckets& buckets);

// The SQL of one side's buckets.
struct BucketSql {
  const Pushdown* engine = nullptr;
  std::string position;
  bool position_is_key = false;
  std::string row_hash;
  bool checks_keys = false;

  // A condition for the rows of the selection, which must not be empty. An index on the key serves
  // it where the position is the key.
  std::string condition(const Selection& selection) const;

  // Has the engine count and sum the rows that meet `conditions`. Throws PUSHDOWN_UNAVAILABLE if a
  // row has no hash.
  Buckets summarize(Connection& connection, const Table& table, uint64_t width,
                    std::vector<std::string> conditions) const;
};

}  // namespace lockstep::inline rows
