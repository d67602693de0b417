#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"

namespace lockstep::cli {

// The flags that say how CSV files are written. Each sets the location's option of its name.
class CsvOptions {
 public:
  std::vector<Option> options();

  // Rewrites those of the locations that are CSV. An option that a location already has is kept.
  void apply(std::span<std::string> locations) const;

 private:
  std::vector<std::pair<std::string, std::string>> given_;
};

}  // namespace lockstep::cli
