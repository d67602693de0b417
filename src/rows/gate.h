#pragma once

#include <string>
#include <vector>

#include "rows/result.h"

namespace lockstep::inline rows {

// The codes of the notices that turn a match into a mismatch: `--fail-on`.
class Gate {
 public:
  Gate() = default;

  // Throws INVALID_OPTION for a code that no comparison gives, since it would let everything pass.
  explicit Gate(const std::vector<std::string>& codes) { add(codes); }
  void add(const std::vector<std::string>& codes);

  // Sorted, and each once.
  const std::vector<std::string>& codes() const { return codes_; }

  // Those of its codes that are among `notices`.
  std::vector<std::string> given_in(const std::vector<Notice>& notices) const;

  void judge(TableResult& table) const;
  // Looks at the run's own notices, and not at those of its tables.
  void judge(RunResult& run) const;

 private:
  std::vector<std::string> codes_;
};

}  // namespace lockstep::inline rows
