#pragma once

#include <map>
#include <optional>
#include "rows/explain/tally.h"
#include "rows/result.h"
#include "value/decimal.h"

namespace lockstep::inline rows {

// The sum and the largest of the differences between a column's numbers.
class NumberSums {
 public:
  void add(const Decimal& difference);
  NumericDifferences result(const std::string& column) const;

 private:
  Decimal sum_;
  Decimal largest_;
};

// Finds a factor or an offset that most of a column's unexplained numbers are off by.
class NumberPatterns {
 public:
  struct Pattern {
    std::string code;
    std::string description;
    Tally explained;
    Tally others;
  };

  void add(const Decimal& source, const Decimal& difference, const Tally& row);
  void add_other(const Tally& row);  // Its values are not two numbers.
  std::optional<Pattern> pattern() const;

 private:
  // By the amount, of which there may be too many to keep. The empty one is for a row that has
  // none.
  struct Amounts {
    std::map<std::string, Tally> tallies;
    bool are_too_many = false;

    void add(const std::string& amount, const Tally& row);
    std::optional<Pattern> commonest() const;
  };

  Amounts factors_;
  Amounts offsets_;
};

}  // namespace lockstep::inline rows
