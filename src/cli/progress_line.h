#pragma once

#include <chrono>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

#include "base/progress.h"

namespace lockstep::cli {

// While it lives, keeps one line of progress on standard error, if that is a terminal.
class ProgressLine {
 public:
  // Gets the time since the line was made.
  using Describe = std::function<std::string(std::chrono::milliseconds)>;

  ProgressLine(Describe describe, bool enabled);
  ProgressLine(const Progress& progress, bool enabled);

  // Runs `print` with the line out of its way.
  void interrupt(const std::function<void()>& print);

 private:
  void paint_until(const std::stop_token& stop);

  Describe describe_;
  std::mutex mutex_;
  bool is_painted_ = false;
  std::jthread painter_;
};

// What `work` returns, with the line gone by then.
template <typename Work>
auto with_progress(bool enabled, const Work& work) {
  Progress progress;
  const ProgressLine line(progress, enabled);
  return work(progress);
}

// "2 of 5 tables, 1,200,000 rows, 600,000 rows/s, about 3s left".
std::string describe_progress(const Progress& progress, std::chrono::milliseconds elapsed);

}  // namespace lockstep::cli
