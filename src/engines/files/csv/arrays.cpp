#include "engines/files/csv/arrays.h"

#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/client.h"
#include "value/json_scalar.h"

namespace lockstep::csv {
namespace {

constexpr std::string_view kPunctuation = "[]{},: \t\r\n";

// A string with its quotes, one mark of punctuation, or a bare word.
std::string_view take_token(std::string_view& text) {
  size_t end = std::max<size_t>(text.find_first_of(kPunctuation), 1);
  if (text[0] == '\'' || text[0] == '"') {
    for (end = 1; end < text.size() && text[end] != text[0];) {
      end += text[end] == '\\' ? 2 : 1;
    }
    ++end;
  }
  const std::string_view token = text.substr(0, end);
  text.remove_prefix(token.size());
  return token;
}

// Whether the text starts with a comma between thousands, which cannot be a decimal mark.
bool starts_with_grouping(std::string_view text) {
  return text.size() > 4 && text[0] == ',' && std::ranges::all_of(text.substr(1, 3), is_digit) &&
         (text[4] == ',' || text[4] == '.');
}

}  // namespace

std::string respell_amounts(std::string_view text) {
  std::string out;
  bool is_quoted = false;
  for (; !text.empty(); text.remove_prefix(1)) {
    is_quoted ^= text[0] == '"';
    if (text[0] != '$' && !(is_quoted && starts_with_grouping(text))) {
      out += text[0];
    }
  }
  return out;
}

std::string respell_boxes(std::string_view text) {
  std::string out(text);
  for (const auto& [from, to] :
       {std::pair{"{(", "{\"("}, {")}", ")\"}"}, {");", ")\";"}, {";(", ";\"("}, {";", ","}}) {
    out = replace_all(out, from, to);
  }
  return out;
}

std::string respell_clickhouse_container(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const std::string_view token = take_token(text);
    if (token.size() > 1 && token.starts_with('\'') && !text.empty()) {
      const std::string content = clickhouse::unescape(token.substr(1, token.size() - 2));
      append_json_scalar(Value::of_text(content), out);
    } else if (token == "NULL") {
      out += "null";
    } else if (token == "nan" || token == "inf" || token == "-inf") {
      out += token == "nan" ? "\"NaN\"" : enclose(replace_all(token, "inf", "Infinity"), '"');
    } else {
      // The key of a map may be a number.
      out += text.starts_with(':') && !token.starts_with('"') && !trim(token).empty()
                 ? enclose(token, '"')
                 : std::string(token);
    }
  }
  return out;
}

}  // namespace lockstep::csv
