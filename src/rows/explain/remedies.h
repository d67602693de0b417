#pragma once

#include <optional>
#include <string>
#include <vector>
#include "rows/explain/diagnosis.h"
#include "value/canonicalizer.h"

namespace lockstep::inline rows {

// A setting that may accept a group of differences, and the means to try it on each of them.
struct Remedy {
  std::string setting;
  std::optional<int64_t> digits;  // That it keeps, if it is one of a series.
  Both<Canonicalizer> forms;
  std::optional<Tolerance> tolerance;

  bool accepts(const Both<Value>& raw);
};

// The best first.
std::vector<Remedy> remedies_for(const PlannedColumn& column, const Diagnosis& diagnosis);

}  // namespace lockstep::inline rows
