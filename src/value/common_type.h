#pragma once

#include <optional>
#include "value/type.h"

namespace lockstep::inline value {

// The type of a column that holds the values of two others, each with its own tag and so without
// loss. Nothing where one would have to be read as the other.
std::optional<ColumnType> common_type(const ColumnType& left, const ColumnType& right);

}  // namespace lockstep::inline value
