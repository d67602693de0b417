#pragma once

#include <vector>
#include "engines/mysql/schema/clauses.h"

namespace lockstep::schema::mysql {

// How --online runs one ALTER TABLE. The stated algorithm makes the server refuse, and not block,
// if it disagrees.
struct Online {
  std::string algorithm;  // "ALGORITHM=INPLACE, LOCK=NONE".
  std::string obstacle;   // Otherwise, why writers are blocked.
};

// `table` is that of the first state.
Online plan_online(const Object& table, const std::vector<Clause>& clauses, const Changes& changes);

bool is_mariadb(const Snapshot& state);

}  // namespace lockstep::schema::mysql
