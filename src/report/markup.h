#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::inline report {

// Text for HTML or XML, in an element or a quoted attribute. Characters that XML forbids or a
// reader cannot see are spelt out, as on a terminal.
std::string escape_markup(std::string_view text);

// The same, for text whose own line breaks are kept.
std::string escape_markup_lines(std::string_view text);

// A cell of CSV that no spreadsheet runs. NULL is an empty cell, and an empty text a quoted one.
std::string csv_cell(const std::optional<std::string>& value);

// Text that stays text in Markdown, also in a table's cell. It mentions nobody and links nowhere.
std::string markdown_code(std::string_view text);
std::string markdown_prose(std::string_view text);
std::string markdown_block(std::string_view language, std::string_view lines);

std::string markdown_row(const std::vector<std::string>& cells);
std::string markdown_header(const std::vector<std::string>& names);

}  // namespace lockstep::inline report
