#pragma once

#include <deque>
#include <optional>

#include "base/stopwatch.h"
#include "rows/result.h"
#include "rows/snapshots.h"

namespace lockstep::inline rows {

// What the target says of how far it has applied the source's log. It stays silent unless both
// sides tell, and the target's table is the replica of that very table.
class ReplicaGauge {
 public:
  // Asks both sides, which must be outside any snapshot.
  void read(const Connections& connections, const CompareOptions& options);

  // The same, unless it has just done so or there is nothing to learn.
  void refresh(const Connections& connections, const CompareOptions& options);

  // The target has applied all that the source had committed by this time.
  std::optional<SteadyTime> caught_up_to() const { return caught_up_to_; }

  bool has_upstream() const { return upstream_.has_value(); }
  bool is_only_writer() const { return upstream_ && upstream_->is_only_writer; }

  // Says in the result that replication has stopped or is behind, as a notice and as the cause of
  // any differences.
  void explain(std::chrono::milliseconds max_lag, TableResult& result) const;

 private:
  struct Sample {
    SteadyTime first_read;
    SteadyTime last_read;
    uint64_t written;
    uint64_t sendable;
  };

  void keep(const LogEnd& end, SteadyTime time);
  std::optional<Notice> trouble(std::chrono::milliseconds allowed) const;

  std::optional<Upstream> upstream_;
  std::optional<SteadyTime> last_read_;
  std::optional<SteadyTime> caught_up_to_;
  std::deque<Sample> unreached_;
};

}  // namespace lockstep::inline rows
