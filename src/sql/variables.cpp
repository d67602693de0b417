#include "sql/variables.h"

#include "base/error.h"
#include "sql/lexer.h"

namespace lockstep::inline sql {
namespace {

// The size of the ${NAME} that the text starts with, or zero.
size_t variable_size(std::string_view text) {
  const size_t end =
      end_of_run(text, 2, [](char c) { return is_letter(c) || is_digit(c) || c == '_'; });
  return text.starts_with("${") && end > 2 && end < text.size() && text[end] == '}' ? end + 1 : 0;
}

}  // namespace

std::string bind_variables(
    const std::string& sql,
    const std::function<std::optional<std::string>(const std::string&)>& constant_for) {
  std::string bound;
  size_t copied = 0;
  for (const Token& token : tokenize(sql, {.name_quotes = "\"`", .has_dollar_quotes = true})) {
    const auto start = static_cast<size_t>(token.text.data() - sql.data());
    const size_t quotes = token.text.starts_with('\'') ? 1 : 0;
    const size_t size = variable_size(std::string_view(sql).substr(start + quotes));
    if (size == 0 || start < copied || (quotes > 0 && token.text.size() != size + 2)) {
      continue;
    }
    if (const auto constant = constant_for(sql.substr(start + quotes + 2, size - 3))) {
      // Engines differ on whether such a string has ended.
      if (contains(sql, "\\'") || contains(sql, "\\\"")) {
        throw make_error("INVALID_CONFIG",
                         "SQL that has a variable cannot have a backslash before a quote");
      }
      bound += sql.substr(copied, start - copied) + *constant;
      copied = start + size + 2 * quotes;
    }
  }
  return bound + sql.substr(copied);
}

}  // namespace lockstep::inline sql
