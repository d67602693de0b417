#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "base/stopwatch.h"
#include "rows/difference.h"
#include "rows/plan/plan.h"

namespace lockstep::inline rows {

// What the logs have said of one table, and nobody has looked at yet. Each change has a time
// `since` before which it was not committed.
class ChangedKeys {
 public:
  // An empty key stands for any row, and so do more keys than fit in `memory`.
  void add(Side side, std::string_view raw_key, SteadyTime since, size_t memory);
  void add_all_rows(SteadyTime since) { add(source_side, "", since, 0); }
  void merge(ChangedKeys more, size_t memory);

  bool empty() const { return !since_; }
  size_t size() const { return std::max(raw_keys_[0].size(), raw_keys_[1].size()); }
  bool is_whole() const { return is_whole_; }
  std::optional<SteadyTime> since() const { return since_; }

  // Offers each key, and forgets those for which `take` returns true.
  void offer(const Plan& plan, const std::function<bool(const Difference&, SteadyTime)>& take);

 private:
  Both<std::unordered_map<std::string, SteadyTime>> raw_keys_;
  std::optional<SteadyTime> since_;
  size_t bytes_ = 0;
  bool is_whole_ = false;
};

}  // namespace lockstep::inline rows
