#pragma once

#include <cstdint>

#include "source/table.h"

struct st_mysql_field;

namespace lockstep::mysql {

// Column::wire_type, for the columns that their kind alone does not say how to read or sort.
enum Wire : uint32_t {
  by_kind = 0,
  by_ordinal,  // ENUM and SET, which sort by number but compare with text as text.
  as_hex,      // Geometry and vectors, which have no exact text of their own.
};

// A column of a result, from the metadata that the server sends with it.
Column column_of(const st_mysql_field& field);

}  // namespace lockstep::mysql
