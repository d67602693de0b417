#pragma once

#include <optional>
#include <string>

#include "rows/plan/plan.h"
#include "value/canonicalizer.h"

namespace lockstep::inline rows {

// The way back from canonical values to what a column holds. Results may point into `storage`.

// The one value that a column of `type`, read in `form`, can hold for this canonical part of a key.
// Nothing if it could hold several, or if that is unclear.
std::optional<Value> native_key_part(const Value& canonical, const ColumnType& type,
                                     const Form& form, std::string& storage);

// Turns the source's values of one column into those that the target must hold to equal them.
class TargetValue {
 public:
  TargetValue(const PlannedColumn& column, bool is_key);

  // Valid until the next call.
  Value operator()(const Value& source);

  // Whether the source's clock never showed this time, which would be written as a later one.
  bool moves_skipped_time(const Value& source) const;

 private:
  Value in_syntax(const Value& source);
  Value from_number(const Value& canonical);
  Value from_moment(Value canonical) const;

  const ColumnType& source_;
  const ColumnType& target_;
  TimeZone zone_;
  bool strips_padding_;
  Canonicalizer canonicalize_;
  std::string storage_;
};

}  // namespace lockstep::inline rows
