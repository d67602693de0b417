#include "base/parallel.h"

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace lockstep::inline base {

void run_together(size_t count, const std::function<void(size_t)>& task,
                  const std::function<void()>& on_failure) {
  std::atomic_flag failed;
  std::exception_ptr first_failure;
  const auto run = [&](size_t index) {
    try {
      task(index);
    } catch (...) {
      if (!failed.test_and_set()) {
        first_failure = std::current_exception();
        if (on_failure) {
          on_failure();
        }
      }
    }
  };
  {
    std::vector<std::jthread> threads;
    for (size_t index = 1; index < count; ++index) {
      threads.emplace_back(run, index);
    }
    if (count > 0) {
      run(0);
    }
  }
  if (first_failure) {
    std::rethrow_exception(first_failure);
  }
}

}  // namespace lockstep::inline base
