#include "base/abandoned_threads.h"

#include <atomic>
#include <cstdio>
#include <cstdlib>

namespace lockstep::inline base {
namespace {

std::atomic<bool> any_abandoned = false;

}  // namespace

void abandon_thread(std::jthread thread) {
  any_abandoned = true;
  thread.detach();
}

void exit_if_threads_were_abandoned(int exit_code) {
  if (any_abandoned) {
    std::fflush(nullptr);
    std::_Exit(exit_code);
  }
}

}  // namespace lockstep::inline base
