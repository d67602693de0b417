#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rows/explain/diagnosis.h"
#include "rows/explain/key_twins.h"
#include "rows/explain/number_patterns.h"
#include "rows/explain/remedies.h"
#include "rows/result.h"

namespace lockstep::inline rows {

// What a whole scan of the target showed, which no single difference can.
struct TargetFacts {
  std::string highest_key;
  std::vector<bool> column_has_value;
};

// Groups a table's differences by what explains them. The order in which they come plays no part:
// each group's example is its first by key.
class CauseFinder {
 public:
  CauseFinder(const Plan& plan, bool with_values) : plan_(plan), with_values_(with_values) {}

  void add_field(size_t column, std::string_view key, const Both<Value>& canonical,
                 const Both<Value>& raw);
  void add_unpaired(Side side, std::string_view key);
  void add_duplicate(std::string_view key, const Both<bool>& is_duplicated);

  // A cause has a setting only if that was seen to accept each of its rows.
  std::vector<Cause> causes(const std::optional<TargetFacts>& target) const;

  std::vector<NumericDifferences> numeric_differences() const;
  const KeyTwins& key_twins() const { return key_twins_; }

 private:
  struct Group {
    Tally tally;
    int64_t least_detail = 0;
    int64_t most_detail = 0;
    bool is_rounded = false;
    std::vector<Remedy> remedies;  // Those that have accepted every row.
  };

  struct ColumnFindings {
    std::map<std::pair<Symptom, int64_t>, Group> groups;
    std::optional<NumberSums> sums;
    NumberPatterns patterns;
  };

  void add_numbers(size_t column, const Both<Value>& canonical, const Diagnosis& diagnosis,
                   const Tally& row);
  void add_row_causes(const std::optional<TargetFacts>& target, std::vector<Cause>& causes) const;
  void add_column_causes(size_t column, bool is_all_null, std::vector<Cause>& causes) const;
  Cause cause_of(const Tally& tally, std::string column, std::string code,
                 std::string description) const;

  const Plan& plan_;
  bool with_values_;
  std::map<size_t, ColumnFindings> columns_;
  Tally missing_in_target_;
  Both<Tally> duplicates_;
  KeyTwins key_twins_;
};

}  // namespace lockstep::inline rows
