#pragma once

#include <vector>

#include "rows/plan/plan.h"
#include "value/canonicalizer.h"

namespace lockstep::inline rows {

// Compares the values of two rows that have one key. This, never a hash, calls a row changed.
class RowComparer {
 public:
  enum class Outcome { equal, within_tolerance, changed };

  struct Change {
    size_t column;
    Both<Value> canonical;
  };

  explicit RowComparer(const Plan& plan);

  Outcome compare(const Both<Row>& rows);

  // Of the last comparison, without the fields that a tolerance accepts. They point into its rows.
  const std::vector<Change>& changes() const { return changes_; }

 private:
  const Plan& plan_;
  std::vector<Both<Canonicalizer>> canonicalizers_;
  std::vector<Change> changes_;
};

}  // namespace lockstep::inline rows
