#pragma once

#include <chrono>

namespace lockstep::inline base {

using SteadyTime = std::chrono::steady_clock::time_point;

inline SteadyTime steady_now() { return std::chrono::steady_clock::now(); }

inline std::chrono::milliseconds time_between(SteadyTime earlier, SteadyTime later) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(later - earlier);
}

class Stopwatch {
 public:
  std::chrono::milliseconds elapsed() const { return time_between(start_, steady_now()); }

 private:
  SteadyTime start_ = steady_now();
};

}  // namespace lockstep::inline base
