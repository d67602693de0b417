#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "engines/postgres/client.h"
#include "source/table.h"

namespace lockstep::postgres {

// Column::wire_type, for the columns that their kind alone does not say how to read. For an array
// it is that of the elements.
enum Wire : uint32_t {
  by_kind = 0,
  as_text,  // Selected through the type's output function.
  single_bit,
  jsonb,
  enum_label,
  money,  // Selected as numeric.
};

// Knows the built-in types, and asks the server once about each other one.
class TypeCatalog {
 public:
  explicit TypeCatalog(Client& client) : client_(client) {}

  // A column with its type and wire type. A domain is read as its base type.
  Column column_of(uint32_t type, int modifier);

 private:
  struct Definition {
    std::string name;
    uint32_t base = 0;  // Of a domain.
    int base_modifier = -1;
    uint32_t element = 0;  // Of an array.
    bool is_enum = false;
  };

  const Definition& define(uint32_t type);

  Client& client_;
  std::unordered_map<uint32_t, Definition> definitions_;
};

}  // namespace lockstep::postgres
