#include "server/background/periodic_task.h"

#include "server/site.h"

namespace lockstep::server {

PeriodicTask::PeriodicTask(std::string name, std::chrono::seconds pause, Work work)
    : name_(std::move(name)),
      pause_(pause),
      work_(std::move(work)),
      thread_([this](const std::stop_token& stop) { repeat(stop); }) {}

void PeriodicTask::wake() {
  const std::scoped_lock lock(mutex_);
  woken_ = true;
  signal_.notify_one();
}

void PeriodicTask::repeat(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  for (auto backoff = 0s; !stop.stop_requested();) {
    try {
      work_(stop);
      backoff = 0s;
    } catch (const std::exception&) {
      log_current_error(name_);
      backoff = std::clamp(backoff * 2, 1s, 300s);
    }
    std::unique_lock lock(mutex_);
    signal_.wait_for(lock, stop, backoff > 0s ? backoff : pause_,
                     [&] { return woken_ && backoff == 0s; });
    woken_ = false;
  }
}

}  // namespace lockstep::server
