#pragma once

#include <set>
#include <string>
#include <vector>

#include "app/project.h"
#include "app/runner.h"
#include "config/mapping.h"

namespace lockstep::inline app {

// One side's database, and the names that the file's connections have for it.
struct MappedDatabase {
  std::string location;
  std::string schema;
  Side side = source_side;
  std::set<std::string> connections;
};

// Its tables, less those that either side of a mapping names. A mapping with a query stands for the
// table of its own name.
TableDirectory unmapped_tables(const MappedDatabase& database, const std::vector<Mapping>& mappings,
                               Runner& runner);

// What the project's mappings leave out of the sources of these jobs. Throws if a source's tables
// cannot be listed.
std::vector<Notice> coverage_notices(Project& project, const std::vector<TableJob>& jobs,
                                     Runner& runner);

}  // namespace lockstep::inline app
