#pragma once

#include <map>
#include <string>

#include "engines/mysql/client.h"
#include "source/table.h"

namespace lockstep::mysql {

// information_schema shows only what the user may read, and says nothing of the rest. So this asks
// in ways that fail when something is hidden.
class CatalogReader {
 public:
  explicit CatalogReader(Client& client) : client_(client) {}

  Catalog list(const std::string& schema);

  // Call it inside a transaction, which then holds the table's definition still.
  Table describe(const Relation& relation);

 private:
  bool can_read_all_of(const std::string& schema);
  bool has_only_transactional_tables(const std::string& schema);
  void read_columns(Table& table);
  void read_indexes(Table& table);
  void read_storage(Table& table);

  Client& client_;
  std::map<std::string, bool> fully_readable_;  // By schema.
};

}  // namespace lockstep::mysql
