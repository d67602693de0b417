#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lockstep::files {

enum class Format { csv, json_lines, parquet, arrow };

// By the ending of a file's name, before any .gz or .zst. A .txt or a .json is more often a note
// than a table, and counts only if `is_expected`.
std::optional<Format> format_named(std::string_view path, bool is_expected);

std::optional<Format> format_of_scheme(std::string_view scheme);

// By the first bytes of the content, if they tell. Throws NOT_A_DATABASE for what is no table's
// file.
std::optional<Format> format_shown(std::string_view head);

// The file's name without its folder and those endings.
std::string table_name_of(std::string_view path);

std::string_view last_name(std::string_view path);

}  // namespace lockstep::files
