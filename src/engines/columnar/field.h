#pragma once

#include <span>
#include <string>
#include <vector>
#include "engines/columnar/c_data.h"
#include "source/table.h"
#include "value/value.h"

namespace lockstep::columnar {

// Those from `list` on hold other values.
enum class Layout {
  null,
  bit,
  number,
  floating,
  bytes,       // Between two offsets.
  byte_views,  // In place where they are short, and else in one of several buffers.
  fixed_bytes,
  ticks,
  days,
  period,  // A count of the unit that the name of the type holds.
  months,
  days_and_milliseconds,
  months_days_and_nanoseconds,
  dictionary,
  run_ends,
  sparse_union,
  dense_union,
  list,
  list_view,
  fixed_list,
  record,
  map,
};

// How the values of one Arrow field are read.
struct Field {
  std::string name;
  ColumnType type;
  Layout layout = Layout::null;
  size_t size = 0;  // Of a value or an offset, in bytes; of a fixed list, in elements.
  bool is_signed = true;
  int scale = 0;
  Tag tag = Tag::null;  // Of bytes and of ticks.
  RawLeaf raw;
  std::vector<Field> parts;
  std::vector<int64_t> union_codes;  // Of the parts.
};

// The fields of a table. `raw_leaves` has one entry for each field without parts, depth first, or
// none at all. Throws UNREADABLE_COLUMN for a type that is newer than this code.
std::vector<Field> read_fields(const ArrowSchema& table, std::span<const RawLeaf> raw_leaves = {});

}  // namespace lockstep::columnar
