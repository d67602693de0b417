#pragma once

#include <cstdint>

#include "rows/plan/plan.h"
#include "value/value.h"

namespace lockstep::inline rows {

enum class Symptom {
  time_shift,      // By `amount` seconds, as between two zones.
  odd_time_shift,  // By `detail` seconds.
  lost_precision,  // Cut to `detail` digits of a second.
  rounded_time,    // Rounded up to `detail` digits of a second.
  epoch_number,    // A time against its count since 1970, of tens to the power of minus `amount`
                   // seconds.
  opposite_sign,
  float_noise,
  narrowed_float,
  float_as_text,  // MySQL prints a FLOAT with six digits, and most copying tools read that.
  rounding,       // To `detail` decimals. `amount` is 1 where no type says so.
  truncation,     // At `amount` characters.
  edge_whitespace,
  inner_whitespace,
  letter_case,
  broken_encoding,
  dropped_nul,
  normalization,
  null_against_empty,
  null_against_zero_date,
  null_as_default,
  null_in_target,
  unexplained,
};

// The likeliest reason why two values differ. Equal symptoms and amounts make one group.
struct Diagnosis {
  Symptom symptom = Symptom::unexplained;
  int64_t amount = 0;
  int64_t detail = 0;
};

// `values` are canonical, and differ.
Diagnosis diagnose(const PlannedColumn& column, const Both<Value>& values);

}  // namespace lockstep::inline rows
