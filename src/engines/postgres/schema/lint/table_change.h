#pragma once

#include "engines/postgres/schema/lint/inventory.h"
#include "schema/lint/finding.h"

namespace lockstep::schema::postgres {

// What one statement did to one relation that was there before the migration.
struct TableChange {
  const RelationEntry& old;  // When the migration began.
  const RelationEntry& before;
  const RelationEntry* after;  // Null if it is dropped.
  bool is_scanned = false;
  bool is_emptied = false;

  bool is_rewritten() const {
    return after != nullptr && after->file != before.file && after->kind != 'S' && !is_emptied;
  }
  bool has_rebuilt_index() const;
};

// The data and the names that it loses, and the rules that its rows may break. `converts` tells of
// a USING clause.
void judge(const TableChange& change, bool converts, lint::Findings& findings);

// The safe way to do what made the server scan or rewrite the table; empty if the schema does not
// tell what that was.
std::string safe_way(const TableChange& change);

}  // namespace lockstep::schema::postgres
