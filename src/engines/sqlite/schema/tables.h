#pragma once

#include <string>

#include "schema/diff/steps.h"

namespace lockstep::schema::sqlite {

// ALTER TABLE checks the whole schema, so views and triggers go first and come back last.
enum Phase {
  copy_virtual_tables,
  drop_triggers,
  drop_views,
  drop_indexes,
  drop_tables,
  create_tables,
  create_virtual_tables,
  add_columns,
  drop_columns,
  rebuild_tables,
  create_indexes,
  create_views,
  fill_virtual_tables,
  create_triggers,
};

inline constexpr std::string_view kRebuild = "rebuild_table";

// The object's own name, as SQL.
std::string quoted_name(std::string_view object_name);

std::string column_definition(const Object& column);
std::string create_table(const Snapshot& state, const Object& table, const std::string& sql_name);

// Emits the changes to a table, its columns and its constraints: an ALTER TABLE for each, or else
// one rebuild for all.
void alter_table(const Object& from, const Object& to, Steps& steps);

}  // namespace lockstep::schema::sqlite
