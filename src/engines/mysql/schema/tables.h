#pragma once

#include <string>

#include "schema/diff/steps.h"

namespace lockstep::schema::mysql {

enum Phase {
  drop_programs,  // Triggers, views and routines.
  drop_foreign_keys,
  drop_tables,
  drop_keys,
  alter_tables,
  create_tables,
  add_columns,
  alter_columns,
  generate_columns,
  drop_generated_columns,
  drop_columns,
  add_keys,
  partition_tables,
  add_foreign_keys,
  drop_replaced_foreign_keys,
  create_routines,
  create_views,
  create_triggers,
};

// Without its foreign keys, which may form cycles.
std::string create_table(const Snapshot& state, const Object& table);

void alter_table(const Object& from, const Object& to, Steps& steps);

// Emits the change of a column, an index, a check or a foreign key. One of `from` and `to` may be
// null.
void change_part(const Object* from, const Object* to, Steps& steps);

}  // namespace lockstep::schema::mysql
