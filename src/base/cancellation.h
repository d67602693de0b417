#pragma once

#include <chrono>
#include <functional>
#include <stop_token>

#include "base/error.h"

namespace lockstep::inline base {

inline constexpr const char* kCancelled = "CANCELLED";

Error cancelled_error();

inline void throw_if_cancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) {
    throw cancelled_error();
  }
}

// Throws as soon as `stop` is requested.
void sleep_unless_cancelled(std::chrono::milliseconds duration, const std::stop_token& stop);

// A stop that can be requested on its own, and is requested when its parent is.
class ChildStop {
 public:
  explicit ChildStop(const std::stop_token& parent)
      : link_(parent, [this] { source_.request_stop(); }) {}

  std::stop_token token() const { return source_.get_token(); }
  void request() { source_.request_stop(); }

 private:
  std::stop_source source_;
  std::stop_callback<std::function<void()>> link_;
};

// Turns SIGINT, SIGTERM and SIGHUP into a stop request, so that destructors clean up; a second
// signal ends the process at once. Call it once, before any other thread starts.
std::stop_token stop_on_signals();

}  // namespace lockstep::inline base
