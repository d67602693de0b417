#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "value/type.h"
#include "value/value.h"

namespace lockstep::inline value {

// Text read as another type. Each gives nothing where the text is not such a value. A result may
// point into `text` or `storage`.

// `kind` is the numeric type that the text faces: a float rounds it, and a boolean takes words.
std::optional<Value> read_number(std::string_view text, Kind kind);

// Whether text of no type is a number as programs write quantities: -1.50 or 1e-07. Codes such as
// 007, +49 and 12e3 are not.
bool spells_quantity(std::string_view text);

// A date, a timestamp, an instant or a time of day.
std::optional<Value> read_moment_or_time(std::string_view text);

// 32 hex digits in either case, bare or with the usual hyphens, and with or without braces.
std::optional<Value> read_uuid(std::string_view text, std::string& storage);

// The bytes of hex digits in either case, with or without 0x.
std::optional<std::string> read_bare_hex(std::string_view text);

// A string of 0 and 1, with its last bit the least.
std::optional<Value> bits_as_number(std::string_view bits, std::string& storage);
Value bits_as_binary(std::string_view bits, std::string& storage);

// MySQL's dates that are no day, such as 0000-00-00 and 2024-02-30, without a time of zero.
std::string_view shorten_irregular_date(std::string_view text);

inline constexpr std::string_view kZeroDate = "0000-00-00";

}  // namespace lockstep::inline value
