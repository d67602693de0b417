#pragma once

#include <string>
#include <unordered_map>

#include "engines/clickhouse/cursor.h"
#include "engines/clickhouse/types.h"
#include "value/value.h"

namespace lockstep::clickhouse {

// Reads values in the RowBinary format. A container becomes JSON.
class ValueReader {
 public:
  // The result may point into the answer, `type`, `storage` or this object.
  Value read(const Type& type, Cursor& cursor, std::string& storage);

  // Bounds the memory for the types that values have declared. It ends those values' lives.
  void forget_types();

 private:
  struct Place {
    int depth = 0;
    bool in_json = false;

    Place deeper() const { return {depth + 1, in_json}; }
  };

  const Type& read_held_type(const Type& holder, Cursor& cursor);
  void write(const Type& type, Cursor& cursor, Place place, std::string& out);
  void write_held(const Type& held, Cursor& cursor, Place place, std::string& out);
  void write_container(const Type& type, Cursor& cursor, Place place, std::string& out);
  void write_list(const Type& type, Cursor& cursor, Place place, std::string& out);
  void write_map(const Type& type, Cursor& cursor, Place place, std::string& out);
  void write_object(const Type& type, Cursor& cursor, Place place, std::string& out);

  std::unordered_map<std::string, Type> types_;
};

}  // namespace lockstep::clickhouse
