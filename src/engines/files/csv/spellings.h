#pragma once

#include <string>
#include <string_view>

#include "engines/files/csv/options.h"

namespace lockstep::csv {

// Numbers and dates as spreadsheets write them, rewritten the way that databases do.

enum class Respelled {
  no,  // It is not of such a form, and `out` means nothing.
  yes,
  ambiguous,   // It depends on an option that is unset.
  short_year,  // A date without its century.
};

// 1,234.5 and 1.234,5 and 1 234,5 and 1'234.5, also negative as (5) or 5-.
Respelled respell_number(std::string_view text, std::optional<DecimalMark> mark, std::string& out);

// 03/04/2024, 3.4.2024, 2024/04/03, 3-Apr-2024 and April 3, 2024, each with or without a time.
Respelled respell_moment(std::string_view text, std::optional<DateOrder> order, std::string& out);

// 1:30 PM.
Respelled respell_time(std::string_view text, std::string& out);

}  // namespace lockstep::csv
