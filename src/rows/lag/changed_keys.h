#pragma once

#include <optional>
#include <string>
#include <unordered_set>

#include "base/stopwatch.h"
#include "rows/difference.h"
#include "rows/plan/plan.h"

namespace lockstep::inline rows {

// What the logs have said of one table, and nobody has looked at yet.
class ChangedKeys {
 public:
  // An empty key stands for any row, and so do more keys than fit in `memory`.
  void add(Side side, std::string_view raw_key, size_t memory);
  void merge(ChangedKeys more, size_t memory);

  bool empty() const { return !is_whole_ && bytes_ == 0; }
  bool is_whole() const { return is_whole_; }
  size_t bytes() const { return bytes_; }

  // Offers each key, and forgets those for which `take` returns true.
  void offer(const Plan& plan, const std::function<bool(const Difference&)>& take);

  // All that was committed before this time is older than these changes.
  std::optional<SteadyTime> since;

 private:
  Both<std::unordered_set<std::string>> raw_keys_;
  size_t bytes_ = 0;
  bool is_whole_ = false;
};

}  // namespace lockstep::inline rows
