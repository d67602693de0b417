#include "schema/ddl/tokens.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace lockstep::schema::ddl {
namespace {

bool is_word_character(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

}  // namespace

bool Token::is(std::string_view keyword) const {
  return kind != Kind::name && kind != Kind::string && equal_ignoring_case(text, keyword);
}

bool Token::is_any(std::initializer_list<std::string_view> keywords) const {
  return std::ranges::any_of(keywords, [&](std::string_view keyword) { return is(keyword); });
}

std::string Token::value() const {
  if ((kind != Kind::name && kind != Kind::string) || text.size() < 2) {
    return std::string(text);
  }
  const std::string mark(1, text.back());
  return replace_all(text.substr(1, text.size() - 2), mark + mark, mark);
}

// MariaDB's dumps open with a comment for version 999999, which no server runs.
size_t Lexer::marker_size() const {
  if (in_marked_code_) {
    return rest_.starts_with("*/") ? 2 : 0;
  }
  if (syntax_ != Syntax::mysql || (!rest_.starts_with("/*!") && !rest_.starts_with("/*M!"))) {
    return 0;
  }
  const size_t version = rest_.find('!') + 1;
  return rest_.substr(version).starts_with("999999")
             ? 0
             : std::min(rest_.find_first_not_of("0123456789", version), rest_.size());
}

void Lexer::skip_comments() {
  const bool mysql = syntax_ == Syntax::mysql;
  while (!rest_.empty()) {
    const bool dashes =
        rest_.starts_with("--") && (!mysql || rest_.size() == 2 || is_space(rest_[2]));
    if (is_space(rest_.front())) {
      rest_.remove_prefix(1);
    } else if (dashes || (mysql && rest_.front() == '#')) {
      take_line();
    } else if (rest_.starts_with("/*") && marker_size() == 0) {
      const size_t end = rest_.find("*/", 2);
      rest_.remove_prefix(end == std::string_view::npos ? rest_.size() : end + 2);
    } else {
      return;
    }
  }
}

size_t Lexer::quoted_size(char close) const {
  const bool has_escapes = syntax_ == Syntax::mysql && close != '`';
  for (size_t i = 1; i < rest_.size(); ++i) {
    const bool is_doubled =
        rest_[i] == close && close != ']' && rest_.substr(i + 1).starts_with(close);
    if (is_doubled || (has_escapes && rest_[i] == '\\')) {
      ++i;
    } else if (rest_[i] == close) {
      return i + 1;
    }
  }
  return rest_.size();
}

Token Lexer::take(Token::Kind kind, size_t size) {
  const Token token{kind, rest_.substr(0, size)};
  rest_.remove_prefix(size);
  return token;
}

std::optional<Token> Lexer::next() {
  skip_comments();
  if (rest_.empty()) {
    return std::nullopt;
  }
  if (const size_t size = marker_size()) {
    in_marked_code_ = !in_marked_code_;
    return take(Token::Kind::marker, size);
  }
  if (rest_.starts_with(delimiter_)) {
    return take(Token::Kind::delimiter, delimiter_.size());
  }
  const char first = rest_.front();
  const bool sqlite = syntax_ == Syntax::sqlite;
  if (first == '\'' || (first == '"' && !sqlite)) {
    return take(Token::Kind::string, quoted_size(first));
  }
  if (first == '`' || first == '"' || (first == '[' && sqlite)) {
    return take(Token::Kind::name, quoted_size(first == '[' ? ']' : first));
  }
  size_t size = 0;
  while (size < rest_.size() && is_word_character(rest_[size]) &&
         !rest_.substr(size).starts_with(delimiter_)) {
    ++size;
  }
  return size > 0 ? take(Token::Kind::word, size) : take(Token::Kind::symbol, 1);
}

std::string_view Lexer::take_line() {
  const std::string_view line = rest_.substr(0, rest_.find('\n'));
  rest_.remove_prefix(line.size());
  return line;
}

Tokens tokenize(std::string_view text, Syntax syntax) {
  Tokens tokens;
  Lexer lexer(text, syntax);
  while (const auto token = lexer.next()) {
    if (token->kind != Token::Kind::marker) {
      tokens.push_back(*token);
    }
  }
  return tokens;
}

std::string_view text_of(Span tokens) {
  return tokens.empty() ? std::string_view()
                        : std::string_view(tokens.front().text.begin(), tokens.back().text.end());
}

std::string splice(std::string_view text, std::string_view part, std::string_view replacement) {
  return std::string(text).replace(static_cast<size_t>(part.data() - text.data()), part.size(),
                                   replacement);
}

std::vector<Span> split_list(Span tokens) {
  std::vector<Span> items;
  for (Cursor cursor(tokens); !cursor.at_end(); cursor.accept(",")) {
    items.push_back(cursor.take_until({","}));
  }
  return items;
}

size_t Cursor::match(std::string_view keywords) const {
  size_t count = 0;
  while (!keywords.empty()) {
    const std::string_view keyword = keywords.substr(0, keywords.find(' '));
    if (!peek(count++).is(keyword)) {
      return 0;
    }
    keywords.remove_prefix(std::min(keyword.size() + 1, keywords.size()));
  }
  return count;
}

bool Cursor::accept(std::string_view keywords) {
  const size_t count = match(keywords);
  rest_ = rest_.subspan(count);
  return count > 0;
}

bool Cursor::skip_past(std::string_view keywords) {
  take_until({keywords});
  return accept(keywords);
}

Span Cursor::take() {
  const Span start = rest_;
  int depth = 0;
  do {
    depth += static_cast<int>(peek().is("(")) - static_cast<int>(peek().is(")"));
    rest_ = rest_.subspan(at_end() ? 0 : 1);
  } while (depth > 0 && !at_end());
  return since(start);
}

std::string Cursor::take_value() {
  std::string value = peek().value();
  take();
  return value;
}

Span Cursor::take_inside() {
  const Span group = sees("(") ? take() : Span();
  return group.size() < 2 ? Span() : group.subspan(1, group.size() - 2);
}

Span Cursor::take_until(std::initializer_list<std::string_view> keywords) {
  const Span start = rest_;
  while (!at_end() && std::ranges::none_of(keywords, [&](auto each) { return sees(each); })) {
    take();
  }
  return since(start);
}

std::vector<std::string> names_in(Span list) {
  std::vector<std::string> names;
  for (const Span item : split_list(list)) {
    names.push_back(item.empty() || item.front().is("(") ? "" : item.front().value());
  }
  return names;
}

std::string place_of(std::string_view file, std::string_view text, std::string_view part) {
  return fmt::format("{}:{}", file, 1 + std::count(text.begin(), part.begin(), '\n'));
}

}  // namespace lockstep::schema::ddl
