#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rows/explain/diagnosis.h"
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
  void add_missing_in_target(std::string_view key);

  std::vector<Cause> causes(const std::optional<TargetFacts>& target) const;

 private:
  struct Group {
    Symptom symptom = Symptom::unexplained;
    int64_t amount = 0;
    uint64_t count = 0;
    int64_t least_detail = 0;
    int64_t most_detail = 0;
    std::string key;
    FieldDifference example;

    void absorb(const Group& other);
  };
  using Groups = std::map<std::pair<Symptom, int64_t>, Group>;

  static std::vector<Group> condense(Groups groups);
  static void explain(const Group& group, bool target_is_all_null, Cause& cause);
  std::string written(std::string_view key) const;

  const Plan& plan_;
  bool with_values_;
  std::map<size_t, Groups> groups_by_column_;
  uint64_t missing_in_target_ = 0;
  std::string lowest_missing_key_;
};

}  // namespace lockstep::inline rows
