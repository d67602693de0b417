#pragma once

#include <string>

#include "schema/diff/steps.h"

namespace lockstep::schema::mysql {

enum Phase {
  drop_programs,  // Triggers, views and routines.
  drop_foreign_keys,
  drop_tables,
  create_sequences,
  create_tables,
  alter_tables,
  partition_tables,
  add_foreign_keys,
  drop_replaced_foreign_keys,
  drop_sequences,
  create_routines,
  create_views,
  create_triggers,
};

// Without its foreign keys, which may form cycles.
std::string create_table(const Snapshot& state, const Object& table);

// Emits all changes of a table and its parts, as one ALTER TABLE where the server allows it.
void alter_table(const Object& from, const Object& to, Steps& steps);

// The event of a name no longer being that of a check. Those are unique in the whole database.
std::string check_freed(const Object& check);

}  // namespace lockstep::schema::mysql
