#pragma once

#include <future>
#include <thread>

#include "base/cancellation.h"

namespace lockstep::inline base {

// Lets go of a thread that may be stuck in a database's client library.
void abandon_thread(std::jthread thread);

// The result of a library's call that nothing can interrupt, such as a login. After a stop request
// the call is abandoned, so it must own all that it uses.
template <typename Call>
auto call_unless_cancelled(const std::stop_token& stop, Call call) {
  std::packaged_task<decltype(call())()> task(std::move(call));
  auto result = task.get_future();
  std::jthread caller(std::move(task));
  while (result.wait_for(std::chrono::milliseconds(250)) == std::future_status::timeout) {
    if (stop.stop_requested()) {
      abandon_thread(std::move(caller));
      throw cancelled_error();
    }
  }
  return result.get();
}

// Ends the process at once if a thread was ever abandoned. An ordinary exit would run the
// libraries' destructors under it.
void exit_if_threads_were_abandoned(int exit_code);

}  // namespace lockstep::inline base
