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

// Whether it is "report", and not "refuse". Throws INVALID_OPTION.
bool parse_duplicate_keys(std::string_view name);

// Whether so many differences among `rows` are within "10" or "0.5%". Throws INVALID_OPTION.
bool is_allowed(std::string_view allowance, uint64_t differences, uint64_t rows);

// What is declared for one column. A setting that is unset is the table's.
struct FieldOptions {
  std::string target;  // The target column's name, where it is another.
  bool exclude = false;
  bool sensitive = false;    // Compared, but its values are never reported.
  bool is_optional = false;  // A table need not have the column.
  std::string tolerance;
  Both<std::string> expressions;  // SQL in place of the column.
  std::optional<bool> trim_strings;
  std::optional<bool> empty_is_null;
  std::optional<bool> zero_date_is_null;
  std::optional<int> numeric_scale;
  std::optional<int> timestamp_precision;
  std::optional<bool> round_timestamps;
  std::optional<bool> ignore_case;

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
  std::string float_tolerance;  // For each float column that has none of its own.

  bool reports_duplicates = false;  // As differences, where they would be refused.
  bool counts_only = false;
  std::string allowed_mismatches;  // A count, or a percentage of the source's rows.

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

  // With the expressions of the fields.
  Relation relation(Side side) const;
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
