#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/stopwatch.h"
#include "rows/lag/observation.h"
#include "rows/row_comparer.h"

namespace lockstep::inline rows {

// One look at both sides, and what holds for all of its keys.
struct Look {
  std::chrono::milliseconds max_lag;
  SteadyTime began;                        // Before the snapshots.
  std::optional<SteadyTime> caught_up_to;  // As the target said before that.
  SteadyTime ended;                        // After the reads.
  RowComparer* comparer = nullptr;         // Null for a table without a key.
  bool keeps_rows = false;                 // A tolerance needs values, and not only hashes.
};

// The rule for a row of a live replica: it is right once the target shows a version that the source
// was seen to hold, and wrong if that has not happened in time.
class WatchedRow {
 public:
  enum class State {
    open,
    unmoved,    // Right, and as it was at the start: only its hashes differed.
    arrived,    // Right.
    wrong,      // A side, or a column of one, stood still for long enough to prove that.
    unsettled,  // Both sides kept changing, and no version was caught.
  };

  WatchedRow() = default;

  // For a row that a scan has seen by the time `seen_at`.
  WatchedRow(const Both<Hash128>& versions, SteadyTime seen_at);

  // Remembers the source's version if `has_room`.
  State judge(const Observation& seen, const Look& look, bool has_room);

  // Soon while the row moves, and ever later while it stands still.
  SteadyTime next_look(const Look& last) const;

  // Whether it waits for a scan, since a lookup could not prove that a side lacks the row.
  bool needs_scan() const { return needs_scan_; }

  // The least that the replica has lagged, once the row has arrived.
  std::chrono::milliseconds lag() const { return lag_; }

  size_t bytes() const { return bytes_; }

 private:
  struct Version {
    Hash128 hash;
    std::optional<SteadyTime> replaced_by;
    std::string packed_row;
  };

  // A column that has differed at every look.
  struct DifferingColumn {
    size_t column;
    Both<uint64_t> values;
    Both<bool> has_moved{};
  };

  void note_versions(const Observation& seen, const Look& look, bool has_room);
  const Version* find_shown(const Observation& seen, const Look& look) const;
  void note_columns(const std::vector<RowComparer::Change>& changes);
  State verdict(const Look& look);
  bool restart_from_rest(const Look& look);
  bool has_still_side() const { return !has_moved_[source_side] || !has_moved_[target_side]; }
  SteadyTime deadline(const Look& look) const;

  std::vector<Version> history_;  // Of the source.
  Both<std::optional<Hash128>> latest_;
  Both<bool> has_moved_{};
  std::vector<DifferingColumn> columns_;
  std::optional<SteadyTime> seen_at_;  // When both sides' first versions were known.
  SteadyTime first_look_;
  Both<SteadyTime> last_move_;
  std::chrono::milliseconds lag_{0};
  size_t bytes_ = 0;
  int looks_ = 0;
  int overdue_looks_ = 0;
  bool has_restarted_ = false;
  bool is_in_doubt_ = false;
  bool needs_scan_ = false;
};

}  // namespace lockstep::inline rows
