#pragma once

#include <map>
#include <string>
#include <vector>

#include "engines/sqlite/client.h"
#include "sql/repair_target.h"

namespace lockstep::sqlite {

// SQLite can only list a table's own foreign keys, so finding those that refer to one table means
// reading them all. That is done once for each version of the schema.
class RepairCatalog {
 public:
  explicit RepairCatalog(const Client& client) : client_(client) {}

  RepairTarget describe(const Table& table);

 private:
  struct Facts {
    bool is_view = false;
    bool is_strict = false;
    bool resolves_conflicts = false;
    std::vector<Reference> references;  // Without their conditions.
  };

  void refresh();
  void read_references();
  std::string no_child_refers(const Table& table, const Reference& reference) const;

  const Client& client_;
  int64_t schema_version_ = -1;
  std::map<std::string, Facts> tables_;  // By their names in lower case.
};

}  // namespace lockstep::sqlite
