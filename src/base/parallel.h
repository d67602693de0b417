#pragma once

#include <cstddef>
#include <functional>

namespace lockstep::inline base {

// Runs task(0) to task(count - 1) at once and waits for them all. The first to throw calls
// `on_failure`, which should make the others give up, and its exception is the one rethrown.
void run_together(size_t count, const std::function<void(size_t)>& task,
                  const std::function<void()>& on_failure = {});

}  // namespace lockstep::inline base
