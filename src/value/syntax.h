#pragma once

#include <optional>
#include <string>
#include "value/type.h"
#include "value/value.h"

namespace lockstep::inline value {

// Results may point into `storage`.

// The canonical text of an address or a geometry, which `value` holds as text or as bytes. Nothing
// if it is none.
std::optional<Value> canonical_in(Syntax syntax, const Value& value, std::string& storage);

// What a column of `type` holds for a value that is canonical under `syntax`.
Value spelt_for(const ColumnType& type, Syntax syntax, const Value& canonical,
                std::string& storage);

}  // namespace lockstep::inline value
