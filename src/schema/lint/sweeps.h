#pragma once

#include <string>
#include <vector>
#include "schema/lint/finding.h"
#include "sql/lexer.h"

namespace lockstep::schema::lint {

// A DELETE, TRUNCATE or UPDATE that reaches every row of a table. Scratch has no rows, so only the
// text can tell.
struct Sweep {
  std::string schema;  // Empty if the statement names none. Both are as written, without quotes.
  std::string table;
  bool deletes = false;

  // `name` is the table's, as findings give it.
  Finding finding(const std::string& name) const;
};

// Also those in the body of a DO block, and in the strings that it executes.
std::vector<Sweep> sweeps_in(std::string_view sql, const LexicalRules& rules);

// The same for a routine that is called, from its body or its whole definition.
std::vector<Sweep> sweeps_in_body(std::string_view sql, const LexicalRules& rules);

}  // namespace lockstep::schema::lint
