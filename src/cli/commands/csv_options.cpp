#include "cli/commands/csv_options.h"

#include "base/text.h"
#include "source/engine.h"

namespace lockstep::cli {

std::vector<Option> CsvOptions::options() {
  const auto option = [this](const std::string& name, std::string value, const std::string& help) {
    return parsed_option(
        "--" + name, std::move(value), "CSV: " + help,
        [this, name](const std::string& text) { given_.emplace_back(name, text); });
  };
  return {
      option("encoding", "NAME", "such as windows-1252 or utf-16 (UTF-8)"),
      option("delimiter", "CHAR|tab", "between cells (found out)"),
      option("escape", "backslash|none", "how a cell holds a delimiter or a line break (quotes)"),
      option("decimal-mark", "point|comma", "before a number's decimals"),
      option("date-order", "dmy|mdy", "of dates such as 03/04/2024"),
      option("null-text", "TEXT", "the unquoted cell that is NULL"),
      option("header-line", "N", "the line of the column names (found out)"),
      option("header", "COL,...", "the names, for a file without them"),
  };
}

void CsvOptions::apply(std::span<std::string> locations) const {
  if (given_.empty()) {
    return;
  }
  bool has_csv = false;
  for (std::string& text : locations) {
    Location location = parse_location(text);
    const std::string_view engine = engine_for(location).name;
    if (engine != "csv" && engine != "s3") {
      continue;
    }
    has_csv = true;
    location.options.insert(location.options.begin(), given_.begin(), given_.end());
    text = fmt::format("{}://{}/{}", location.scheme == "file" ? "csv" : location.scheme,
                       location.host, replace_all(percent_encode(location.path), "%2F", "/"));
    char separator = '?';
    for (const auto& [name, value] : location.options) {
      text += std::exchange(separator, '&') + percent_encode(name) + '=' + percent_encode(value);
    }
  }
  if (!has_csv) {
    throw make_error("USAGE", "--{} is for CSV files, and neither side is one", given_[0].first);
  }
}

}  // namespace lockstep::cli
