#include "sql/lexer.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/utf8.h"

namespace lockstep::inline sql {
namespace {

constexpr size_t kNeverClosed = std::string_view::npos;

bool is_name_part(char c, const LexicalRules& rules) {
  return is_letter(c) || is_digit(c) || c == '_' ||
         (rules.has_unicode_names && static_cast<unsigned char>(c) >= 0x80);
}

bool has(std::string_view characters, char c) {
  return std::ranges::find(characters, c) != characters.end();
}

// `open` is where the opening mark is.
size_t end_of_quote(std::string_view text, size_t open, bool has_escapes) {
  const char mark = text[open] == '[' ? ']' : text[open];
  for (size_t at = open + 1; at < text.size(); ++at) {
    const bool is_doubled =
        text[at] == mark && mark != ']' && text.substr(at + 1).starts_with(mark);
    if (is_doubled || (has_escapes && text[at] == '\\')) {
      ++at;
    } else if (text[at] == mark) {
      return at + 1;
    }
  }
  return kNeverClosed;
}

}  // namespace

std::string strip_quotes(std::string_view text) {
  text.remove_prefix(is_letter(text.front()) ? 1 : 0);
  const std::string mark(1, text.back());
  return text.size() < 2 ? std::string(text)
                         : replace_all(text.substr(1, text.size() - 2), mark + mark, mark);
}

bool Token::is_any(std::initializer_list<std::string_view> keywords) const {
  return std::ranges::any_of(keywords, [&](std::string_view keyword) { return is(keyword); });
}

size_t dash_comment_size(std::string_view text) {
  return text.starts_with("--") ? line_size(text) : 0;
}

// MariaDB's dumps open with a comment for version 999999, which no server runs.
size_t Lexer::marker_size() const {
  if (in_marked_code_) {
    return rest_.starts_with("*/") ? 2 : 0;
  }
  if (!rules_.has_markers || (!rest_.starts_with("/*!") && !rest_.starts_with("/*M!"))) {
    return 0;
  }
  const size_t version = rest_.find('!') + 1;
  return rest_.substr(version).starts_with("999999") ? 0 : end_of_run(rest_, version, is_digit);
}

size_t Lexer::block_comment_size() const {
  if (!rest_.starts_with("/*") || marker_size() > 0) {
    return 0;
  }
  size_t depth = 1;
  for (size_t at = 2; at + 1 < rest_.size(); ++at) {
    const std::string_view pair = rest_.substr(at, 2);
    if (pair == "*/" || (pair == "/*" && rules_.nests_comments)) {
      depth = pair == "*/" ? depth - 1 : depth + 1;
      if (++at; depth == 0) {
        return at + 1;
      }
    }
  }
  return rules_.nests_comments ? 0 : rest_.size();
}

void Lexer::skip_blanks() {
  for (size_t size = 1; size > 0; rest_.remove_prefix(size)) {
    rest_.remove_prefix(end_of_run(rest_, 0, is_space));
    size = std::max(rules_.blank_size(rest_), block_comment_size());
  }
}

std::optional<Token> Lexer::read_quoted() const {
  const char first = rest_.front();
  const auto up_to = [&](Token::Kind kind, size_t end) {
    return Token{kind, rest_.substr(0, end), end != kNeverClosed, rules_.unquote};
  };
  if (const bool is_name = has(rules_.name_quotes, first);
      is_name || has(rules_.string_quotes, first)) {
    return up_to(is_name ? Token::Kind::name : Token::Kind::string,
                 end_of_quote(rest_, 0, has(rules_.escaping_quotes, first)));
  }
  if (rest_.substr(1).starts_with('\'') && has(rules_.string_prefixes, first)) {
    return up_to(Token::Kind::string, end_of_quote(rest_, 1, true));
  }
  if (first == '$' && rules_.has_dollar_quotes) {
    const size_t tag = end_of_run(rest_, 1, [&](char c) { return is_name_part(c, rules_); }) + 1;
    if (rest_.substr(tag - 1).starts_with('$')) {
      const size_t close = rest_.find(rest_.substr(0, tag), tag);
      return up_to(Token::Kind::string, close == kNeverClosed ? close : close + tag);
    }
  }
  return std::nullopt;
}

Token Lexer::read() const {
  if (const size_t size = marker_size()) {
    return {Token::Kind::marker, rest_.substr(0, size)};
  }
  if (rest_.starts_with(delimiter_)) {
    return {Token::Kind::delimiter, rest_.substr(0, delimiter_.size())};
  }
  if (rest_.starts_with("/*")) {
    return {.kind = Token::Kind::symbol, .text = rest_, .is_closed = false};
  }
  if (const auto own =
          rules_.read_own != nullptr ? rules_.read_own(rest_, previous_) : std::nullopt) {
    return *own;
  }
  if (const auto quoted = read_quoted()) {
    return *quoted;
  }
  const std::string_view word = rest_.substr(
      0, end_of_run(rest_, 0, [&](char c) { return is_name_part(c, rules_) || c == '$'; }));
  // A delimiter such as $$ can follow a word at once.
  return word.empty()
             ? Token{Token::Kind::symbol, rest_.substr(0, first_code_point(rest_).size)}
             : Token{Token::Kind::word,
                     word.substr(
                         0, rest_.substr(0, word.size() + delimiter_.size() - 1).find(delimiter_))};
}

std::optional<Token> Lexer::next() {
  skip_blanks();
  if (rest_.empty()) {
    return std::nullopt;
  }
  previous_ = read();
  rest_.remove_prefix(previous_.text.size());
  in_marked_code_ ^= previous_.kind == Token::Kind::marker;
  return previous_;
}

Tokens Lexer::read_statement() {
  Tokens tokens;
  Nesting open;
  std::optional<Token> token;
  while ((token = next()) &&
         (token->kind != Token::Kind::delimiter || open.brackets > 0 || open.blocks > 0)) {
    if (rules_.take_command == nullptr || !rules_.take_command(*token, tokens.empty(), *this)) {
      tokens.push_back(*token);
      if (rules_.follow_nesting != nullptr) {
        rules_.follow_nesting(tokens, open);
      }
    }
  }
  tokens.push_back({Token::Kind::end, token ? token->text : rest_});
  return tokens;
}

std::string_view Lexer::take_line() {
  const std::string_view line = rest_.substr(0, line_size(rest_));
  rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
  return line;
}

std::string Lexer::place(const Token& token) const { return place_of(file_, text_, token.text); }

Tokens tokenize(std::string_view text, const LexicalRules& rules) {
  Tokens tokens;
  for (Lexer lexer(text, rules); const auto token = lexer.next();) {
    if (token->kind != Token::Kind::marker) {
      tokens.push_back(*token);
    }
  }
  return tokens;
}

std::vector<std::string_view> split_statements(std::string_view file, std::string_view text,
                                               const LexicalRules& rules) {
  std::vector<std::string_view> statements;
  for (Lexer lexer(text, rules, file); !lexer.rest().empty();) {
    Tokens tokens = lexer.read_statement();
    tokens.pop_back();
    if (std::ranges::count(tokens, Token::Kind::marker, &Token::kind) < std::ssize(tokens)) {
      statements.push_back(text_of(tokens));
    }
  }
  return statements;
}

std::string_view text_of(Span tokens) {
  return tokens.empty() ? std::string_view()
                        : std::string_view(tokens.front().text.begin(), tokens.back().text.end());
}

std::string place_of(std::string_view file, std::string_view text, std::string_view part) {
  return fmt::format("{}:{}", file, 1 + std::count(text.data(), part.data(), '\n'));
}

}  // namespace lockstep::inline sql
