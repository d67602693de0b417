#pragma once

#include <optional>
#include <string>
#include <vector>

#include <cstdint>
#include "source/location.h"

namespace lockstep::csv {

enum class DecimalMark { point, comma };
enum class DateOrder { day_first, month_first };

// The options of a csv:/// location. What is unset is worked out from the file, or else refused
// where the file turns out to be ambiguous.
struct Options {
  std::string encoding;  // Empty for UTF-8.
  std::optional<char> delimiter;
  bool has_escapes = false;  // With a backslash.
  std::optional<DecimalMark> decimal_mark;
  std::optional<DateOrder> date_order;
  std::optional<std::string> null_text;
  std::optional<uint64_t> header_line;
  uint64_t skipped_lines = 0;       // No option, but found in the file.
  std::vector<std::string> header;  // For a file that has none.
};

// Throws INVALID_OPTION.
Options read_options(const Location& location);

}  // namespace lockstep::csv
