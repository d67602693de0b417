#pragma once

#include <functional>
#include <optional>

#include "rows/recheck/row_finder.h"
#include "rows/row_comparer.h"

namespace lockstep::inline rows {

// What the two sides hold now under the key of an earlier difference.
struct RecheckedRow {
  const Difference& earlier;          // Without the values that its fields had.
  Both<Row> rows;                     // Empty for a side on which none was found.
  Both<bool> is_certain{true, true};  // That the side has no row, where none was found.
  Both<bool> is_duplicated{};
  // False if a row was not found and that would change the answer without proof.
  bool is_conclusive = true;

  // By which rows there are: `changed` if both are, and nothing if neither is.
  std::optional<DifferenceKind> kind() const;

  // Whether the rows are equal, or proved to be gone on both sides.
  bool agrees(RowComparer& comparer) const;
};

// Looks the keys up on both sides, and then visits them in the order in which they came. It calls
// `earlier` once, scans a side at most once, and keeps within the workspace's memory.
void look_again(Snapshots& snapshots, const DifferenceSource& earlier,
                const std::function<void(const RecheckedRow&)>& visit,
                Doubts doubts = Doubts::kept);

}  // namespace lockstep::inline rows
