#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "source/table.h"

namespace lockstep::clickhouse {

// How the values of a type lie in the RowBinary format.
enum class Layout {
  boolean,
  number,  // An integer of `size` bytes, whose last `scale` digits are a fraction.
  floating,
  string,
  fixed_string,
  uuid,
  days,
  instant,  // Ticks of `scale` digits.
  time,
  enumeration,
  address,
  interval,
  nothing,
  array,
  tuple,
  map,
  json,     // Paths and their values.
  variant,  // The number of one of its parts, and a value of that.
  dynamic,  // The code of a type, and a value of that.
  opaque,   // It has no decoder, or holds a type that has none.
};

struct Type {
  Layout layout = Layout::opaque;
  Kind kind = Kind::other;
  size_t size = 0;  // In bytes, where all values have the same.
  int scale = 0;
  bool is_signed = true;
  bool nullable = false;
  bool is_shape = false;  // Points, or arrays of them at any depth.

  std::string name;    // Without Nullable, LowCardinality and SimpleAggregateFunction around it.
  std::string family;  // The name without its arguments.
  std::vector<Type> parts;
  std::vector<std::string>
      part_names;  // Of a named tuple, or the sorted paths that a JSON declares.
  std::unordered_map<int64_t, std::string> labels;
};

// A name that it does not know gives an opaque type.
Type parse_type(std::string_view name);

inline bool holds_any_type(const Type& type) {
  return type.layout == Layout::variant || type.layout == Layout::dynamic;
}

// For these the server's own text is read. It has every digit of a shape, and is PostgreSQL's too.
inline bool is_selected_as_text(const Type& type) {
  return type.layout == Layout::opaque || type.is_shape;
}

// UNREADABLE_COLUMN, with the advice that follows `why`.
Error unreadable(const std::string& why);

// Throws LIMIT_EXCEEDED for a value that nests this deep.
void check_depth(int depth);

// The name of the column's type is that of `Type::name`.
Column column_of(std::string name, const std::string& type_name);

}  // namespace lockstep::clickhouse
