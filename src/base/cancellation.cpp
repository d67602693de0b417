#include "base/cancellation.h"

#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

#include "base/verdict.h"

namespace lockstep::inline base {

Error cancelled_error() { return make_error(kCancelled, "cancelled before the work was done"); }

void sleep_unless_cancelled(std::chrono::milliseconds duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  throw_if_cancelled(stop);
}

std::stop_token stop_on_signals() {
  // A closed pipe or socket and an oversized file surface as errors of the write that met them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // nohup ignores SIGHUP, and a blocked signal would be delivered to sigwait all the same.
    struct sigaction inherited{};
    sigaction(signal, nullptr, &inherited);
    if (signal != SIGHUP || inherited.sa_handler != SIG_IGN) {
      sigaddset(&signals, signal);
    }
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  std::stop_source source;
  std::thread([signals, source] {
    int signal = 0;
    sigwait(&signals, &signal);
    // Stop callbacks talk to servers, and must not keep the second signal waiting.
    std::thread([source = source]() mutable { source.request_stop(); }).detach();
    // timeout(1) and process managers signal both the process and its group: that is one request.
    const auto repeat_after = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
    while (std::chrono::steady_clock::now() < repeat_after) {
      sigwait(&signals, &signal);
    }
    std::_Exit(static_cast<int>(Verdict::failed));
  }).detach();
  return source.get_token();
}

}  // namespace lockstep::inline base
