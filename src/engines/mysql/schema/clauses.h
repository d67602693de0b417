#pragma once

#include <set>
#include <string>
#include "schema/diff/changes.h"

namespace lockstep::schema::mysql {

// The order within an ALTER TABLE.
enum class Place {
  dropped_foreign_keys,
  dropped_keys,
  dropped_columns,
  columns,
  keys,
  foreign_keys,
  options,
  partitioning
};

// What one change adds to its table's ALTER TABLE.
struct Clause {
  std::string type;  // Of the operation.
  Place place = Place::options;
  std::string sql;
  std::string from;
  std::string to;
  std::set<Hazard> hazards;
  std::string sequel;  // For an ALTER TABLE right after that one.
  bool needs_strict_mode = false;
  bool drops_default = false;
  // The part or the table in the two states. One may be null.
  const Object* before = nullptr;
  const Object* after = nullptr;

  const Object& object() const { return after != nullptr ? *after : *before; }
};

// Of a column, an index, a check or a foreign key. One of `from` and `to` may be null.
Clause clause_of(const Object* from, const Object* to, const Changes& changes);

}  // namespace lockstep::schema::mysql
