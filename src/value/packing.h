#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "value/value.h"

namespace lockstep::inline value {

// The one unambiguous encoding of values: a tag, then a payload whose length the tag or a prefix
// gives. No value can imitate a NULL or a boundary between columns. Rows are hashed in this form,
// staged in it, and raw keys are stored in it.

[[gnu::always_inline]] inline void pack(const Value& value, Bytes& out) {
  out.put_fixed(value.tag);
  switch (value.tag) {
    case Tag::null:
      break;
    case Tag::boolean:
    case Tag::integer:
    case Tag::date:
      out.put_fixed(value.integer);
      break;
    case Tag::float32:
    case Tag::float64:
      out.put_fixed(value.real);
      break;
    case Tag::timestamp:
    case Tag::instant:
    case Tag::time:
      out.put_fixed(value.integer);
      out.put_fixed(value.picoseconds);
      break;
    default:
      out.put_sized(value.bytes);
  }
}

std::string pack(Row row);

// The values point into `packed`. Throws DAMAGED_DATA for bytes that pack did not write.
void unpack(std::string_view packed, std::vector<Value>& out);
std::vector<Value> unpack(std::string_view packed);

// Whether the two pack to the same bytes.
bool identical(const Value& left, const Value& right);

}  // namespace lockstep::inline value
