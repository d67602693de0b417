#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "source/table.h"
#include "value/value.h"

// Stray bytes are no character of their column's set. A server sends them all as one substitute, so
// a text that has any is read as U+FFFD, the set's name, a colon and all its bytes in hex.
namespace lockstep::inline source {

// What such a text starts with. The column must have a `stray_charset`.
std::string stray_mark(const Column& column);

bool has_stray_bytes(const Column& column, const Value& value);

// The hex of a text that has stray bytes. Nothing for one so long that it was read as a digest.
std::optional<std::string_view> stray_hex(const Column& column, const Value& value);

}  // namespace lockstep::inline source
