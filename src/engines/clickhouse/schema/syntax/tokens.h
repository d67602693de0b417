#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace lockstep::schema::clickhouse {

using Names = std::set<std::string, std::less<>>;

// SQL text, and what errors call it. It owns neither.
struct Source {
  std::string_view name;
  std::string_view text;

  // An error that starts "NAME:LINE:COLUMN: ". `at` points into the text; columns count characters.
  Error error(const char* at, const std::string& code, std::string_view message) const;
};

struct Token {
  enum class Kind { word, quoted, string, number, symbol, end };

  Kind kind = Kind::end;
  std::string_view text;

  // Whether it is this symbol, or this word in any case. `upper` is in upper case.
  bool is(std::string_view upper) const;

  // `words` are in upper case, with a space between each two.
  bool is_one_of(std::string_view words) const;

  bool is_name() const { return kind == Kind::word || kind == Kind::quoted; }

  // Without quotes and escapes.
  std::string value() const;
};

// The tokens from `offset` to the next semicolon or the end, and then one of Kind::end. Moves
// `offset` past them. Throws SQL_SYNTAX for a quote or comment that is not closed.
std::vector<Token> read_statement(const Source& source, size_t& offset);

// Whether `word` is one of the space-separated `words`.
bool is_listed(std::string_view word, std::string_view words);

std::string string_literal(std::string_view text);

// A name for SQL, in backticks if it needs them.
std::string sql_name(std::string_view name);

// A name for people and for ids, in double quotes if it needs them; and the way back.
std::string shown_name(std::string_view name);
std::string plain_name(std::string_view shown);

}  // namespace lockstep::schema::clickhouse
