#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "rows/plan/compared_scope.h"
#include "rows/side.h"
#include "source/table.h"
#include "value/form.h"
#include "value/key.h"

namespace lockstep::inline rows {

// The ranges of settings, for the command line and the mapping file alike.
inline constexpr int kLargestScale = 1000;
inline constexpr int kFinestPrecision = 12;
inline constexpr int64_t kLargestCount = 1'000'000'000;
inline constexpr int kMostRechecks = 100;

// What `init` proposes for a replica, and what `follow` takes if it is given none.
inline constexpr std::chrono::seconds kUsualMaxLag(30);

enum class Strategy { automatic, stream, pushdown };

std::string_view to_string(Strategy strategy);

// Throws INVALID_OPTION.
Strategy parse_strategy(std::string_view name);

// What is declared for one column. A setting that is unset is the table's.
struct FieldOptions {
  std::string target;  // The target column's name, where it is another.
  bool exclude = false;
  bool sensitive = false;  // Compared, but its values are never reported.
  std::string tolerance;
  std::optional<bool> trim_strings;
  std::optional<bool> empty_is_null;
  std::optional<bool> zero_date_is_null;
  std::optional<int> numeric_scale;
  std::optional<int> timestamp_precision;
  std::optional<bool> round_timestamps;

  ValueSettings over(const ValueSettings& table) const;

  bool operator==(const FieldOptions&) const = default;
};

// Everything that decides the result of comparing one pair of tables.
struct CompareOptions {
  Both<Relation> relations;
  Both<std::string> timezones;

  std::vector<std::string> key;  // By the source's names. Empty has the tables' own key chosen.
  KeyIdentity key_identity = KeyIdentity::exact;

  std::vector<std::string> columns;  // If any, only these and the key are compared.
  ValueSettings values;
  std::map<std::string, FieldOptions> fields;  // By the source's names.

  // Set where one list of fields serves several tables, so that a table need not have them all.
  bool fields_are_optional = false;

  Strategy strategy = Strategy::automatic;
  uint64_t page_size = 0;            // Zero reads a table in one statement.
  uint64_t max_rows_per_second = 0;  // Per side. Zero is no limit.
  int rechecks = 0;
  std::chrono::milliseconds recheck_delay = std::chrono::seconds(5);
  // How long the target may take to show a version of a row. Zero allows no lag.
  std::chrono::milliseconds max_lag{0};

  // A column that rises whenever a row changes, by the source's name.
  std::string watermark;
  std::string watermark_overlap;  // A number; for times, a duration.

  // Of the comparison whose keys are being looked at again.
  std::optional<ComparedScope> compared_scope;
};

// A filter that demands both. Either may be empty.
std::string both_conditions(const std::string& first, const std::string& second);

// Throws KEY_EXCLUDED_FROM_HASH: values swapped between two keys would then pass.
[[noreturn]] void refuse_excluded_key(const std::string& column);

// Refuses what cannot be declared for a key column.
void validate_key_field(const std::string& column, const FieldOptions& field,
                        const CompareOptions& options);

// The checks that need no database.
void validate(const CompareOptions& options);

}  // namespace lockstep::inline rows
