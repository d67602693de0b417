#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace lockstep::server {

// Work that a thread repeats while this object lives. A failure is logged, and the pause doubles
// with each one in a row, up to five minutes.
class PeriodicTask {
 public:
  using Work = std::function<void(const std::stop_token&)>;

  PeriodicTask(std::string name, std::chrono::seconds pause, Work work);

  // Ends the current pause, unless it follows a failure.
  void wake();

 private:
  void repeat(const std::stop_token& stop);

  std::string name_;
  std::chrono::seconds pause_;
  Work work_;
  std::mutex mutex_;
  std::condition_variable_any signal_;
  bool woken_ = false;
  std::jthread thread_;
};

}  // namespace lockstep::server
