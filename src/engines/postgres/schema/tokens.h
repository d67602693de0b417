#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep::schema::postgres {

struct Token {
  enum class Kind { word, quoted_name, string, number, symbol };

  Kind kind;
  std::string_view text;  // A view into the SQL, quotes included.

  bool is_name() const { return kind == Kind::word || kind == Kind::quoted_name; }

  // Whether it is this keyword, in any letter case, or this symbol.
  bool is(std::string_view keyword) const;
};

using Tokens = std::vector<Token>;

// Reads SQL by PostgreSQL's lexical rules, which hold for the syntax of every version. Comments
// are skipped. A quote or comment that is never closed is one token up to the end.
class Lexer {
 public:
  explicit Lexer(std::string_view sql) : rest_(sql) {}

  std::optional<Token> next();

  // Consumes the rest of the current line, and returns it without its line break.
  std::string_view take_line();
  bool at_end() const { return rest_.empty(); }

 private:
  void skip_blanks();
  Token take(Token::Kind kind, size_t size);

  std::string_view rest_;
};

Tokens tokenize(std::string_view sql);

// The text from the start of `first` to the end of `last`, which are of the same SQL.
std::string_view text_between(const Token& first, const Token& last);

// +1 for an opening bracket, -1 for a closing one.
int nesting_of(const Token& token);

// Splits at each `separator` that is outside brackets and quotes.
std::vector<std::string> split_list(std::string_view sql, std::string_view separator = ",");

// Builds a copy of some SQL in which stretches are replaced, from left to right.
class Rewriter {
 public:
  explicit Rewriter(std::string_view sql) : rest_(sql) {}

  void replace(std::string_view stretch, std::string_view replacement);
  std::string finish() const { return done_ + std::string(rest_); }

 private:
  std::string done_;
  std::string_view rest_;
};

}  // namespace lockstep::schema::postgres
