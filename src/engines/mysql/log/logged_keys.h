#pragma once

#include <optional>
#include <string>

#include "engines/mysql/log/row_events.h"

namespace lockstep::mysql {

// What the catalog says of a key's column, and the log does not.
struct KeyColumn {
  enum class Text { bytes, utf8, superset_of_ascii };

  size_t position = 0;
  bool is_unsigned = false;
  Text text = Text::bytes;
};

// Nothing for a column whose values are not read from the log. `type` is as in "int unsigned".
std::optional<KeyColumn> key_column_of(size_t position, const std::string& type,
                                       const std::string& charset);

// The value as reading the row would give it, packed. Empty if it cannot be told.
std::string pack_logged_cell(const LoggedCell& cell, const LoggedType& type,
                             const KeyColumn& column);

}  // namespace lockstep::mysql
