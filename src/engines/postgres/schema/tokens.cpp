#include "engines/postgres/schema/tokens.h"

#include <algorithm>

#include "base/text.h"

namespace lockstep::schema::postgres {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
         static_cast<unsigned char>(c) >= 0x80;
}

template <typename Test>
size_t end_of_run(std::string_view text, size_t at, const Test& test) {
  while (at < text.size() && test(text[at])) {
    ++at;
  }
  return at;
}

// `open` is where the opening mark is.
size_t end_of_quote(std::string_view text, size_t open, bool has_escapes) {
  const char mark = text[open];
  for (size_t at = open + 1; at < text.size(); ++at) {
    const bool is_doubled = text[at] == mark && at + 1 < text.size() && text[at + 1] == mark;
    if (is_doubled || (has_escapes && text[at] == '\\')) {
      ++at;
    } else if (text[at] == mark) {
      return at + 1;
    }
  }
  return text.size();
}

// Zero if `text` does not start with $tag$.
size_t end_of_dollar_quote(std::string_view text) {
  const size_t close = end_of_run(text, 1, [](char c) { return starts_name(c) || is_digit(c); });
  if (close == text.size() || text[close] != '$' || is_digit(text[1])) {
    return 0;
  }
  const size_t end = text.find(text.substr(0, close + 1), close + 1);
  return end == kNone ? text.size() : end + close + 1;
}

size_t end_of_comment(std::string_view text) {
  size_t depth = 0;
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    const std::string_view pair = text.substr(at, 2);
    if (pair == "/*") {
      ++depth;
      ++at;
    } else if (pair == "*/") {
      ++at;
      if (--depth == 0) {
        return at + 1;
      }
    }
  }
  return kNone;
}

size_t end_of_number(std::string_view text) {
  const size_t end = end_of_run(text, 0, [](char c) { return is_digit(c) || c == '.'; });
  if (end + 1 >= text.size() || (text[end] != 'e' && text[end] != 'E')) {
    return end;
  }
  const size_t digits = end + (text[end + 1] == '+' || text[end + 1] == '-' ? 2 : 1);
  const size_t last = end_of_run(text, digits, is_digit);
  return last > digits ? last : end;
}

size_t end_of_symbol(std::string_view text) {
  if (text.starts_with("::")) {
    return 2;
  }
  const std::string_view run = text.substr(0, text.find_first_not_of("+-*/<>=~!@#%^&|`?"));
  return std::max<size_t>(1, std::min({run.size(), run.find("--"), run.find("/*")}));
}

}  // namespace

bool Token::is(std::string_view keyword) const { return equal_ignoring_case(text, keyword); }

void Lexer::skip_blanks() {
  while (!rest_.empty()) {
    if (is_space(rest_.front())) {
      rest_.remove_prefix(1);
    } else if (rest_.starts_with("--")) {
      rest_.remove_prefix(std::min(rest_.size(), rest_.find_first_of("\r\n")));
    } else if (const size_t end = rest_.starts_with("/*") ? end_of_comment(rest_) : kNone;
               end != kNone) {
      rest_.remove_prefix(end);
    } else {
      return;
    }
  }
}

Token Lexer::take(Token::Kind kind, size_t size) {
  const Token token{kind, rest_.substr(0, size)};
  rest_.remove_prefix(token.text.size());
  return token;
}

std::optional<Token> Lexer::next() {
  using Kind = Token::Kind;
  skip_blanks();
  if (rest_.empty()) {
    return std::nullopt;
  }
  const char first = rest_.front();
  if (first == '\'' || first == '"') {
    return take(first == '"' ? Kind::quoted_name : Kind::string, end_of_quote(rest_, 0, false));
  }
  if (rest_.starts_with("E'") || rest_.starts_with("e'")) {
    return take(Kind::string, end_of_quote(rest_, 1, true));
  }
  if (starts_name(first)) {
    const auto continues = [](char c) { return starts_name(c) || is_digit(c) || c == '$'; };
    return take(Kind::word, end_of_run(rest_, 0, continues));
  }
  if (const size_t end = first == '$' ? end_of_dollar_quote(rest_) : 0) {
    return take(Kind::string, end);
  }
  if (is_digit(first)) {
    return take(Kind::number, end_of_number(rest_));
  }
  return take(Kind::symbol, rest_.starts_with("/*") ? rest_.size() : end_of_symbol(rest_));
}

std::string_view Lexer::take_line() {
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(std::min(rest_.size(), line.size() + 1));
  return line;
}

Tokens tokenize(std::string_view sql) {
  Tokens tokens;
  Lexer lexer(sql);
  while (const auto token = lexer.next()) {
    tokens.push_back(*token);
  }
  return tokens;
}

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
