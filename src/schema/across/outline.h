#pragma once

#include <string>
#include <vector>

#include "schema/model/capacity.h"
#include "schema/model/object.h"

namespace lockstep::schema::across {

// What decides whether a table's rows fit another engine's table. Names are unquoted.
struct ColumnOutline {
  std::string name;
  std::string type;  // As the engine spells it.
  Capacity holds;
  Capacity takes;  // Differs from `holds` only where the declared type is not enforced.
  bool not_null = false;
  bool fills_itself = false;  // A row may leave it out.
  bool ignores_case = false;
};

using Key = std::vector<std::string>;

struct TableOutline {
  std::vector<ColumnOutline> columns;
  Key primary_key;
  std::vector<Key> unique_keys;
  std::vector<Key> foreign_keys;  // Their own columns. No engine needs to fill this in.
};

}  // namespace lockstep::schema::across
