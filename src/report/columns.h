#pragma once

#include <string>
#include <vector>

#include "base/output.h"

namespace lockstep::inline report {

// Lines of cells that are padded so that each column lines up. Cells must be printable already;
// their colour codes take no room. A line's last cell widens no column.
class Columns {
 public:
  explicit Columns(std::string indent = "") : indent_(std::move(indent)) {}

  void add(std::vector<std::string> cells) { lines_.push_back(std::move(cells)); }
  void align_right(size_t column) { right_aligned_.push_back(column); }
  size_t size() const { return lines_.size(); }

  // Writes the lines and forgets them.
  void write(Output& output);

 private:
  std::string indent_;
  std::vector<std::vector<std::string>> lines_;
  std::vector<size_t> right_aligned_;
};

}  // namespace lockstep::inline report
