#include "engines/postgres/schema/tokens.h"

#include <algorithm>

#include <array>
#include "base/error.h"

namespace lockstep::schema::postgres {
namespace {

size_t end_of_number(std::string_view text) {
  const size_t end = end_of_run(text, 0, [](char c) { return is_digit(c) || c == '.'; });
  if (end + 1 >= text.size() || (text[end] != 'e' && text[end] != 'E')) {
    return end;
  }
  const size_t digits = end + (text[end + 1] == '+' || text[end + 1] == '-' ? 2 : 1);
  const size_t last = end_of_run(text, digits, is_digit);
  return last > digits ? last : end;
}

std::optional<Token> read_number_or_operator(std::string_view text, const Token& /*previous*/) {
  if (is_digit(text.front())) {
    return Token{Token::Kind::number, text.substr(0, end_of_number(text))};
  }
  const std::string_view run = text.substr(0, text.find_first_not_of("+-*/<>=~!@#%^&|`?"));
  const bool is_parameter = text.front() == '$' && text.size() > 1 && is_digit(text[1]);
  const size_t size = text.starts_with("::") ? 2
                      : is_parameter         ? 1
                                     : std::min({run.size(), run.find("--"), run.find("/*")});
  return size > 0 ? std::optional(Token{Token::Kind::symbol, text.substr(0, size)}) : std::nullopt;
}

size_t line_comment_size(std::string_view text) {
  return text.starts_with("--") ? std::min(text.size(), text.find_first_of("\r\n")) : 0;
}

// Those that only steer psql's own messages. After a backslash, more may follow on the line.
bool is_harmless(std::string_view line) {
  const std::string words = replace_all(trim(line), "\t", " ") + ' ';
  const auto starts = [&](const char* start) { return words.starts_with(start); };
  return !contains(line, "\\") &&
         std::ranges::any_of(std::array{"restrict ", "unrestrict ", "echo ", "timing ", "pset ",
                                        "set ON_ERROR_STOP ", "unset ON_ERROR_STOP ", "set ECHO ",
                                        "set QUIET ", "set VERBOSITY "},
                             starts);
}

bool take_psql_command(const Token& token, bool is_first, Lexer& lexer) {
  if (!token.is("\\")) {
    return false;
  }
  const std::string_view line = lexer.take_line();
  const std::string_view command = line.substr(0, line.find_first_of(" \t\r"));
  if (!is_first || !is_harmless(line)) {
    throw make_error("STATEMENT_REFUSED", "{}: \\{} is a command of psql, not SQL; remove it{}",
                     lexer.place(token), command,
                     command.starts_with('i') ? ", and give the folder of files instead" : "");
  }
  return true;
}

// The body of a routine can be BEGIN ATOMIC ... END, with semicolons and CASE ... END inside.
void follow_blocks(Span tokens, Nesting& open) {
  const Token& token = tokens.back();
  open.brackets += nesting_of(token);
  if ((token.is("ATOMIC") && tokens.size() > 1 && tokens.last(2).front().is("BEGIN")) ||
      (open.blocks > 0 && token.is("CASE"))) {
    ++open.blocks;
  } else if (open.blocks > 0 && token.is("END")) {
    --open.blocks;
  }
}

}  // namespace

const LexicalRules kRules{.string_prefixes = "Ee",
                          .has_dollar_quotes = true,
                          .nests_comments = true,
                          .blank_size = line_comment_size,
                          .read_own = read_number_or_operator,
                          .take_command = take_psql_command,
                          .follow_nesting = follow_blocks};

std::string_view text_between(const Token& first, const Token& last) {
  return {first.text.data(), last.text.data() + last.text.size()};
}

int nesting_of(const Token& token) {
  if (token.text == "(" || token.text == "[") {
    return 1;
  }
  return token.text == ")" || token.text == "]" ? -1 : 0;
}

std::vector<std::string> split_list(std::string_view sql, std::string_view separator) {
  std::vector<std::string> items;
  const char* start = sql.data();
  int depth = 0;
  for (const Token& token : tokenize(sql)) {
    depth += nesting_of(token);
    if (depth == 0 && token.text == separator) {
      items.emplace_back(trim({start, token.text.data()}));
      start = token.text.data() + separator.size();
    }
  }
  if (const std::string_view last = trim({start, sql.data() + sql.size()}); !last.empty()) {
    items.emplace_back(last);
  }
  return items;
}

void Rewriter::replace(std::string_view stretch, std::string_view replacement) {
  const auto kept = static_cast<size_t>(stretch.data() - rest_.data());
  done_.append(rest_.substr(0, kept)).append(replacement);
  rest_.remove_prefix(kept + stretch.size());
}

}  // namespace lockstep::schema::postgres
