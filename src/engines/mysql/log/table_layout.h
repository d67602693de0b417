#pragma once

#include "engines/mysql/client.h"
#include "engines/mysql/log/logged_keys.h"
#include "source/change_log.h"

namespace lockstep::mysql {

// A foreign key whose action may change a followed table, perhaps by way of others. InnoDB does not
// log the rows that it changes.
struct Cascade {
  TableName parent;
  bool on_delete = false;
  bool on_update = false;
  std::vector<size_t> referenced;  // The places of the parent's columns. Empty if they are hidden.
};

// What it takes to find a table's changes in the log.
struct TableLayout {
  LogCoverage coverage;
  std::vector<KeyColumn> key;  // Empty unless the log gives the keys.
  std::vector<Cascade> cascades;
};

// Waits for a change of the table's definition that is under way.
TableLayout read_layout(Client& client, const LoggedTable& table);

}  // namespace lockstep::mysql
