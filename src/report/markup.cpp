#include "report/markup.h"

#include <fmt/format.h>
#include "base/text.h"
#include "base/utf8.h"

namespace lockstep::inline report {
namespace {

std::string with_entities(std::string text) {
  for (const auto& [plain, entity] : {std::pair{"&", "&amp;"},
                                      {"<", "&lt;"},
                                      {">", "&gt;"},
                                      {"\"", "&quot;"},
                                      {"\uFFFE", "\\ufffe"},
                                      {"\uFFFF", "\\uffff"}}) {
    text = replace_all(text, plain, entity);
  }
  return text;
}

// Longer than any run of backticks in the text.
std::string fence_for(std::string_view text, size_t shortest) {
  std::string fence(shortest, '`');
  while (contains(text, fence)) {
    fence += '`';
  }
  return fence;
}

}  // namespace

std::string escape_markup(std::string_view text) { return with_entities(printable(text)); }

std::string escape_markup_lines(std::string_view text) {
  return with_entities(printable_lines(text));
}

// Spreadsheets run a cell that starts with one of these, even in quotes or after spaces. An
// apostrophe gets one too, so that taking one off always gives the value back.
std::string csv_cell(const std::optional<std::string>& value) {
  const bool needs_apostrophe =
      value && !value->empty() &&
      (is_space(value->front()) || contains("=+-@'", value->substr(0, 1)));
  return value ? enclose((needs_apostrophe ? "'" : "") + *value, '"') : "";
}

// Some renderers take a backslash of the text for one that cancels the escape of a bar.
std::string markdown_code(std::string_view text) {
  const std::string code =
      replace_all(replace_all(printable(text), "\\|", "\\\u200B|"), "|", "\\|");
  const std::string_view gap = contains(code, "`") || trim(code).size() < code.size() ? " " : "";
  return code.empty() ? "" : fmt::format("{0}{1}{2}{1}{0}", fence_for(code, 1), gap, code);
}

std::string markdown_prose(std::string_view text) {
  std::string prose;
  for (const char c : printable(text)) {
    prose.append(contains("\\`*_[]<>|~&!$", {&c, 1}) ? 1 : 0, '\\').push_back(c);
    prose += c == '@' || c == '#' ? "\u200B" : "";
  }
  return replace_all(replace_all(prose, "://", ":\u200B//"), "www.", "www\u200B.");
}

std::string markdown_block(std::string_view language, std::string_view lines) {
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence_for(lines, 3), language,
                     printable_lines(trim(lines)));
}

std::string markdown_row(const std::vector<std::string>& cells) {
  return "| " + join(cells, " | ") + " |\n";
}

std::string markdown_header(const std::vector<std::string>& names) {
  return markdown_row(names) + markdown_row(std::vector<std::string>(names.size(), "---"));
}

}  // namespace lockstep::inline report
