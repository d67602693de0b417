#pragma once

#include <nlohmann/json.hpp>
#include <set>

#include "support/workplace.h"

namespace lockstep::test {

// A running `lockstep follow`. Differences are written as `t changed {"k":1}`.
class Following {
 public:
  using Json = nlohmann::json;
  using Lines = std::set<std::string>;

  // Returns once each of that many mappings has a result.
  explicit Following(const Workplace& work, size_t mappings = 1,
                     const std::vector<std::string>& options = {});

  std::vector<Json> events() const;
  Lines open() const;
  Lines ever_opened() const;

  // Waits until just these are open and every result is current, or fails the test.
  void expect_open(const Lines& wanted) const;

  // The mapping's last result, and the codes of its notices.
  Json result(const std::string& mapping) const;
  std::string notices(const std::string& mapping) const;

  // Whether it has had to compare the mapping in full a second time.
  bool has_started_over(const std::string& mapping) const;

  Process& process() { return process_; }

 private:
  Process process_;
};

// The differences of a report in JSON Lines, written as above.
Following::Lines differences_in(const Finished& report);

}  // namespace lockstep::test
