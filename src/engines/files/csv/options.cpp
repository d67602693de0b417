#include "engines/files/csv/options.h"

#include "base/error.h"
#include "base/quantities.h"
#include "base/text.h"

namespace lockstep::csv {
namespace {

constexpr int64_t kLastHeaderLine = 1'000'000;

// Whether it is the first.
bool choose(const std::string& value, std::string_view first, std::string_view second) {
  if (!equal_ignoring_case(value, first) && !equal_ignoring_case(value, second)) {
    throw make_error("INVALID_OPTION", "'{}' is neither {} nor {}", value, first, second);
  }
  return equal_ignoring_case(value, first);
}

char read_delimiter(const std::string& value) {
  if (value == "tab" || value == "\\t") {
    return '\t';
  }
  if (value.size() != 1 || contains("\"\r\n", value) || (value[0] & 0x80) != 0) {
    throw make_error("INVALID_OPTION", "'{}' is neither one ASCII character nor the word tab",
                     value);
  }
  return value[0];
}

void read_option(const std::string& name, const std::string& value, Options& options) {
  if (name == "encoding") {
    // iconv would take a suffix such as //IGNORE for leave to drop characters.
    if (contains(value, "/")) {
      throw make_error("INVALID_OPTION", "'{}' is not the name of an encoding", value);
    }
    options.encoding = value;
  } else if (name == "delimiter") {
    options.delimiter = read_delimiter(value);
  } else if (name == "escape") {
    options.has_escapes = choose(value, "backslash", "none");
  } else if (name == "decimal-mark") {
    options.decimal_mark =
        choose(value, "point", "comma") ? DecimalMark::point : DecimalMark::comma;
  } else if (name == "date-order") {
    options.date_order =
        choose(value, "dmy", "mdy") ? DateOrder::day_first : DateOrder::month_first;
  } else if (name == "null-text") {
    options.null_text = value;
  } else if (name == "header-line") {
    options.header_line = parse_integer_between(value, 1, kLastHeaderLine);
  } else if (name == "header") {
    options.header = split(value, ',');
  } else {
    throw make_error("INVALID_OPTION", "CSV has no such option{}",
                     suggest(name, {"encoding", "delimiter", "escape", "decimal-mark", "date-order",
                                    "null-text", "header-line", "header"}));
  }
}

}  // namespace

Options read_options(const Location& location) {
  Options options;
  for (const auto& [name, value] : location.options) {
    try {
      read_option(replace_all(name, "_", "-"), value, options);
    } catch (const Error& error) {
      throw error.within(name);
    }
  }
  if (options.header_line && !options.header.empty()) {
    throw make_error("INVALID_OPTION",
                     "header is for a file that has none, so it excludes header-line");
  }
  if (options.has_escapes && !options.null_text) {
    options.null_text = "\\N";
  }
  return options;
}

}  // namespace lockstep::csv
