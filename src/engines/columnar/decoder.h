#pragma once

#include <string>
#include "engines/columnar/field.h"
#include "value/value.h"

namespace lockstep::columnar {

// Reads a column's values with every digit. One that has parts is JSON. The array must be valid.
// `out` may point into the array or into `storage`.
void decode(const Field& field, const ArrowArray& array, int64_t row, std::string& storage,
            Value& out);

}  // namespace lockstep::columnar
