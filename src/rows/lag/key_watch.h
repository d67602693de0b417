#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rows/findings.h"
#include "rows/lag/watched_row.h"

namespace lockstep::inline rows {

// The keys of one table that wait for a replica, and when to look at which. It rests after each
// look for as long as the look took, so it keeps a connection busy for half of the time at most.
class KeyWatch {
 public:
  struct Closed {
    std::string key;
    bool is_right;
    uint64_t rows_in_flight;
    Both<bool> is_present;
  };

  KeyWatch(std::chrono::milliseconds max_lag, size_t memory) : max_lag_(max_lag), memory_(memory) {}

  // The key must be new. Its versions, if it has any, were seen by the time `since`.
  void add(const Difference& difference, SteadyTime since);

  bool contains(const std::string& key) const { return entries_.contains(key); }
  size_t size() const { return entries_.size(); }
  // The other half of the memory is for versions.
  bool is_full() const { return bytes_ > memory_ / 2; }

  // These two need a key.
  SteadyTime next_look() const { return std::max(schedule_.begin()->first, rest_until_); }
  SteadyTime oldest() const;

  // Looks at the keys that are due, finishes the snapshots, and returns the keys that it is done
  // with. The rows that are wrong or unsettled go to `findings`. If it throws, no key has left.
  std::vector<Closed> look(Snapshots& snapshots, SteadyTime began,
                           std::optional<SteadyTime> caught_up_to, Findings& findings);

  std::chrono::milliseconds lag_seen() const { return lag_seen_; }

 private:
  struct Entry {
    Difference difference;
    SteadyTime since;
    WatchedRow row;

    size_t bytes() const;
  };

  std::optional<Closed> judge(Entry& entry, const Observation& seen, const Look& look,
                              Findings& findings);

  std::chrono::milliseconds max_lag_;
  size_t memory_;
  size_t bytes_ = 0;
  std::map<std::string, Entry> entries_;
  std::multimap<SteadyTime, Entry*> schedule_;
  SteadyTime rest_until_;
  SteadyTime next_scan_;
  std::chrono::milliseconds lag_seen_{0};
};

}  // namespace lockstep::inline rows
