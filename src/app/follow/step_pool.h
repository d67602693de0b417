#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <stop_token>
#include <vector>

#include "app/follow/followed_mapping.h"

namespace lockstep::inline app {

// Hands followed mappings their changes, and their steps to workers. Thread-safe.
class StepPool {
 public:
  // At most `comparisons` full ones run at a time, so that one more worker is free for keys.
  StepPool(const std::vector<FollowedMapping*>& mappings, size_t comparisons, size_t memory);

  // One for each mapping. After the last, workers end once nothing is left to do.
  void deliver(std::vector<ChangedKeys> changes, bool is_last);

  // For each mapping, up to when it has judged all, given that the logs are read up to `time`.
  std::map<std::string, SteadyTime> judged_times(SteadyTime time);

  // Throws at the stop.
  void work(Runner& runner, const std::stop_token& stop);

 private:
  struct Place {
    FollowedMapping* mapping;
    ChangedKeys inbox;
    bool has_last_changes = false;
    bool is_busy = false;

    // The mapping's, as of its last step.
    std::optional<SteadyTime> next_step;
    std::optional<SteadyTime> judged_up_to;
    bool needs_comparison = false;
  };

  std::optional<SteadyTime> due_time(const Place& place) const;
  Place* wait_for_turn(std::unique_lock<std::mutex>& lock, const std::stop_token& stop);
  static void take_stock(Place& place);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Place> places_;
  size_t free_comparisons_;
  size_t memory_;
  uint64_t version_ = 0;
  bool has_ended_ = false;
};

}  // namespace lockstep::inline app
