#pragma once

#include <set>
#include <string>

namespace lockstep::schema::mysql {

enum class Purpose {
  schema,
  rows,
  none,  // Locks, and the settings by which a dump steers replication.
};

// Throws STATEMENT_REFUSED for a statement that reaches beyond its own database. `databases` are
// the server's, in lower case.
Purpose classify(std::string_view sql, const std::set<std::string>& databases);

}  // namespace lockstep::schema::mysql
