#pragma once

#include <functional>
#include <optional>
#include <span>

#include "rows/recheck/row_finder.h"

namespace lockstep::inline rows {

// What the two sides hold under one key at one look.
struct Observation {
  // The row's hash, or zero for its absence. Without a key, the number of copies. Unset where no
  // row was found, but one may be there under another spelling.
  Both<std::optional<Hash128>> versions;
  // The version that the source would have, if it held the target's row.
  std::optional<Hash128> shown;
  // Empty for a side without the row. Without a key, also where there was no room for it.
  Both<Row> rows;
  Both<bool> is_duplicated{};
};

// Visits the keys in their order. A table without a key is scanned.
void observe(Snapshots& snapshots, std::span<const Difference* const> keys, Doubts doubts,
             const std::function<void(size_t index, const Observation&)>& visit);

}  // namespace lockstep::inline rows
