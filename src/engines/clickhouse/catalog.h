#pragma once

#include <string>

#include "engines/clickhouse/client.h"
#include "source/table.h"

namespace lockstep::clickhouse {

struct Description {
  Table table;
  bool needs_final = false;  // Its engine replaces, collapses or sums rows when it merges them.
};

// The tables of `database`, or of the client's own if that is empty.
Catalog list_tables(Client& client, const std::string& database);

// Refuses a relation of which the user may not see every row and column.
Description describe(Client& client, const Relation& relation);

}  // namespace lockstep::clickhouse
