#pragma once

#include <memory>
#include <vector>

#include "app/follow/followed_mapping.h"

namespace lockstep::inline app {

// The logs of a source and a target, opened for those of their mappings that can be followed. The
// others are told why not.
class LogPair {
 public:
  // Throws if a database cannot be reached, or the source's log cannot be read.
  LogPair(const std::vector<FollowedMapping*>& mappings, Runner& runner);

  const std::vector<FollowedMapping*>& followed() const { return followed_; }

  // What has changed since the call before, for each followed mapping. Throws once the logs no
  // longer serve.
  std::vector<ChangedKeys> catch_up(std::atomic<uint64_t>& changes_read);

  // The changes so far cover all that was committed before this time.
  SteadyTime read_up_to() const { return read_up_to_; }

 private:
  struct Candidate {
    FollowedMapping* mapping;
    Both<LoggedTable> tables;
  };

  std::vector<Candidate> describe_all(const std::vector<FollowedMapping*>& mappings);
  void open_logs(const std::vector<Candidate>& candidates);
  void enrol(const Candidate& candidate, size_t place);
  void require_standby();
  void look_for_missing_tables();

  Runner& runner_;
  Both<std::unique_ptr<ChangeLog>> logs_;
  bool target_takes_no_writes_ = false;
  std::string why_no_target_log_;
  std::vector<FollowedMapping*> followed_;
  std::vector<std::optional<size_t>> places_;  // Among the followed, of each table of the logs.
  std::vector<TableJob> undescribed_;
  SteadyTime read_up_to_ = steady_now();
  Stopwatch since_check_;
};

}  // namespace lockstep::inline app
