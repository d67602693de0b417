#pragma once

#include <set>

#include "base/error.h"
#include "sql/lexer.h"

namespace lockstep::schema::clickhouse {

using Names = std::set<std::string, std::less<>>;

// SQL text, and what errors call it. It owns neither.
struct Source {
  std::string_view name;
  std::string_view text;

  // An error that starts "NAME:LINE:COLUMN: ". `at` points into the text; columns count characters.
  Error error(const char* at, const std::string& code, std::string_view message) const;
};

extern const LexicalRules kRules;

// `words` are keywords in upper case or symbols, with a space between each two.
bool is_one_of(const Token& token, std::string_view words);

// The tokens from `offset` to the next semicolon or the end, and then one of Kind::end. Moves
// `offset` past them. Throws SQL_SYNTAX for a quote or comment that is not closed.
Tokens read_statement(const Source& source, size_t& offset);

// Whether `word` is one of the space-separated `words`.
bool is_listed(std::string_view word, std::string_view words);

std::string string_literal(std::string_view text);

// A name for SQL, in backticks if it needs them.
std::string sql_name(std::string_view name);

// A name for people and for ids, in double quotes if it needs them; and the way back.
std::string shown_name(std::string_view name);
std::string plain_name(std::string_view shown);

}  // namespace lockstep::schema::clickhouse
