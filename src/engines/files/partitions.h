#pragma once

#include <optional>
#include <string>
#include <vector>
#include "source/table.h"

namespace lockstep::files {

// A folder named NAME=VALUE, as Hive and Spark write them.
struct Partition {
  std::string name;
  std::optional<std::string> value;
  bool is_above_root = false;  // The user named it, and so all files have it.
};

// Those that a file lies in: below `root`, and at the end of `root` itself. The deepest comes
// first.
std::vector<Partition> partitions_of(const std::string& path, const std::string& root);

}  // namespace lockstep::files
