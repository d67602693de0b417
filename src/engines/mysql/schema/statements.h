#pragma once

#include <set>
#include <string>
#include <vector>
#include "schema/states/declaration.h"

namespace lockstep::schema::mysql {

// Views of the file's text, without their delimiters.
std::vector<std::string_view> statements_in(const SqlFile& file);

enum class Purpose {
  schema,
  rows,
  none,  // Locks, and the settings by which a dump steers replication.
};

// Throws STATEMENT_REFUSED for a statement that reaches beyond its own database. `databases` are
// the server's, in lower case.
Purpose classify(std::string_view sql, const std::set<std::string>& databases);

}  // namespace lockstep::schema::mysql
