#pragma once

#include <string>
#include <string_view>
#include "value/value.h"

namespace lockstep::inline value {

// Numbers and times as binary formats hold them: a little-endian integer and a power of ten.

// Of at most eight bytes. An unsigned one must fit the result.
int64_t small_integer(std::string_view bytes, bool is_signed);

// Of any width, with `scale` digits after the point. The result may point into `storage`.
Value exact_number(std::string_view bytes, bool is_signed, int scale, std::string& storage);

// A time in units of ten to the power of minus `scale` seconds, which is from 0 to 9.
Value from_ticks(Tag tag, int64_t ticks, int scale);

}  // namespace lockstep::inline value
