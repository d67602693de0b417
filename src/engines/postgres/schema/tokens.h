#pragma once

#include "sql/lexer.h"

namespace lockstep::schema::postgres {

// They hold for the syntax of every version. Of psql's own commands, the harmless ones
// are skipped and any other is refused.
extern const LexicalRules kRules;

inline Tokens tokenize(std::string_view sql) { return tokenize(sql, kRules); }
inline Token first_token(std::string_view sql) {
  return Lexer(sql, kRules).next().value_or(Token{});
}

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
