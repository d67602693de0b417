#pragma once

#include <map>
#include <string>

#include "server/background/active_runs.h"

namespace lockstep::server {

// Starts the mappings that are due. Use it from one thread.
class Scheduler {
 public:
  Scheduler(Site& site, ActiveRuns& runs) : site_(site), runs_(runs) {}

  // `now` is in seconds from 1970. A mapping that finds no free place stays due, and the one that
  // has waited longest goes first. One that is still running skips its turn. Returns whether any
  // waits.
  bool tick(int64_t now);

 private:
  struct Turn {
    std::string schedule;
    int64_t due = 0;
  };

  void follow_mappings(Project& project, int64_t now);
  bool take_turn(Project& project, const std::string& mapping, int64_t due);

  Site& site_;
  ActiveRuns& runs_;
  std::map<std::string, Turn> turns_;
  bool is_first_tick_ = true;
};

}  // namespace lockstep::server
