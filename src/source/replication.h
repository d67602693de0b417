#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

namespace lockstep::inline source {

// How far a database has written its log.
struct LogEnd {
  std::vector<std::string> names;  // By which its replicas know the log. None if it does not tell.
  uint64_t written = 0;            // No commit that can be seen lies beyond it.
  uint64_t sendable = 0;           // A replica that keeps up gets this far.
};

// How far a replica has applied a log.
struct Upstream {
  std::string log;  // One of that database's names for it.
  uint64_t applied = 0;
  std::string stopped;                  // Why it applies nothing. Empty while it runs.
  std::chrono::milliseconds behind{0};  // Its own guess, which counts only if it lags.
  bool is_only_writer = false;          // As on a standby, which takes no other writes.
};

}  // namespace lockstep::inline source
