#include "rows/row_comparer.h"

#include "value/packing.h"

namespace lockstep::inline rows {

RowComparer::RowComparer(const Plan& plan) : plan_(plan) {
  for (const PlannedColumn& column : plan.columns) {
    canonicalizers_.push_back(
        {Canonicalizer(column.forms[source_side]), Canonicalizer(column.forms[target_side])});
  }
}

RowComparer::Outcome RowComparer::compare(const Both<Row>& rows) {
  changes_.clear();
  bool tolerated = false;
  for (size_t i = plan_.key_size; i < plan_.columns.size(); ++i) {
    const Value source = canonicalizers_[i][source_side](rows[source_side][i]);
    const Value target = canonicalizers_[i][target_side](rows[target_side][i]);
    if (identical(source, target)) {
      continue;
    }
    const std::optional<Tolerance>& tolerance = plan_.columns[i].tolerance;
    if (tolerance && tolerance->accepts(source, target)) {
      tolerated = true;
    } else {
      changes_.push_back({i, {source, target}});
    }
  }
  if (!changes_.empty()) {
    return Outcome::changed;
  }
  return tolerated ? Outcome::within_tolerance : Outcome::equal;
}

}  // namespace lockstep::inline rows
