#pragma once

#include <string>
#include <vector>

#include "base/error.h"
#include "engines/postgres/schema/tokens.h"
#include "schema/states/declaration.h"

namespace lockstep::schema::postgres {

// One statement of a file, without its semicolon. The file must outlive it.
struct Statement {
  const SqlFile* file = nullptr;
  std::string_view text;

  // Whether it starts with these space-separated keywords.
  bool starts_with(std::string_view keywords) const;

  // Whether the keyword stands anywhere outside brackets.
  bool mentions(std::string_view keyword) const;

  // "FILE:LINE" of the byte at `offset` in the statement.
  std::string place(size_t offset = 0) const;

  // The same for a position as PostgreSQL reports it: in characters, from 1.
  std::string place_of_character(size_t position) const;
};

// What becomes of COPY ... FROM stdin with its rows, which a schema has no use for.
enum class CopiedRows { skipped, refused };

// Splits as psql does.
std::vector<Statement> split_statements(const SqlFile& file, CopiedRows rows = CopiedRows::skipped);

// Throws STATEMENT_REFUSED for a statement that reaches beyond its own database. A server that is
// `shared` has roles of its own, which must stay as they are too.
void require_contained(const Statement& statement, bool shared);

}  // namespace lockstep::schema::postgres
