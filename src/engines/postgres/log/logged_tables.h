#pragma once

#include <map>

#include "engines/postgres/client.h"
#include "source/change_log.h"

namespace lockstep::postgres {

// How some tables stand in the catalog. The log says nothing of their definitions.
struct LoggedTables {
  std::vector<LogCoverage> coverage;
  // Each changes when its table, a partition or a type of its columns is altered or rewritten.
  std::vector<std::string> versions;
  // The tables that have the rows of each name in the log, which may be a partition's.
  std::multimap<std::string, size_t, std::less<>> by_logged_name;
};

LoggedTables read_logged_tables(Client& client, const std::vector<LoggedTable>& tables);

}  // namespace lockstep::postgres
