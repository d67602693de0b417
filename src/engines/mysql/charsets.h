#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "source/table.h"
#include "value/value.h"

// Text in a character set that the server cannot convert to Unicode without loss.
namespace lockstep::mysql {

// Whether its set has two codes for one character, so that two stored texts can read as one.
bool has_twin_codes(const Column& column);

void set_charset(Column& column, const std::string& charset);

// Sets the charset of every text column. A result's metadata names only the session's set, so this
// asks the server, through `first_row`, in a way that reads no rows.
void ask_charsets(Table& table,
                  const std::function<std::vector<std::string>(const std::string&)>& first_row);

// SQL for the column's text in utf8mb4, with stray bytes kept apart.
std::string unicode_text(const Column& column);

// SQL for the very bytes of a value that has stray ones.
std::optional<std::string> stray_literal(const Column& column, const Value& value);

// A condition that the column reads as one of the literals, whatever its collation.
std::string same_text(const Column& column, std::vector<std::string> literals);

// A constant converts to only one of two twin codes, so the engine's own `=` misses the other.
bool may_miss_twin(const Column& column, const std::vector<std::string>& literals);

// The column, or its `unicode_text` where `>` could miss a twin.
Column walk_text(const Column& column);

}  // namespace lockstep::mysql
