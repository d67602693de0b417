#pragma once

#include <map>
#include <string>
#include <vector>

#include "support/database.h"

namespace lockstep::test {

// Holds every row of a database, as the engine's own client shows it, to judge a plan by.
class RowJudge {
 public:
  // A reverse plan meets the empty tables and columns that the plan has made.
  enum class Coverage { full, any };

  explicit RowJudge(const Database& database, Coverage coverage = Coverage::full);

  // What is wrong, a line each, now that the plan has run. `json` is the plan.
  //  - A column that survives has other values, and no operation on it has the hazard data_loss.
  //  - Under full coverage, a table that survives held no row, or a changed column only NULL.
  std::string faults_after(const std::string& json) const;

  struct Column {
    std::string name;
    std::string type;
    std::vector<std::string> cells;
  };
  struct Table {
    std::string root;  // Of a partition.
    bool is_partitioned = false;
    std::vector<Column> columns;
  };
  using Tables = std::map<std::string, Table>;  // By their names in plans, without quotes.

 private:
  const Database& database_;
  Coverage coverage_;
  Tables before_;
};

}  // namespace lockstep::test
