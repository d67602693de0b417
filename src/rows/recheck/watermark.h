#pragma once

#include <string>
#include <vector>

#include "rows/options.h"
#include "rows/snapshots.h"

namespace lockstep::inline rows {

// A column of numbers or times that rises whenever a row changes. Marks are its canonical values as
// text.
class Watermark {
 public:
  // Throws WATERMARK_INVALID if the column cannot serve.
  Watermark(Snapshots& snapshots, const CompareOptions& options);

  // The mark that both sides have reached, and never a time still to come: one wild value must not
  // hide the changes below it. Empty if a side has no value.
  std::string reached() const;

  // Conditions for the rows at or above `mark` less the overlap, and for those without a value.
  Both<std::vector<std::string>> conditions_from(const std::string& mark) const;

 private:
  std::string highest(Side side) const;
  std::string lower_bound(Side side, const std::string& mark) const;

  Snapshots& snapshots_;
  const CompareOptions& options_;
  Both<const Column*> columns_;
};

}  // namespace lockstep::inline rows
