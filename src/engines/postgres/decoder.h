#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "source/table.h"
#include "value/value.h"

namespace lockstep::postgres {

// Decodes the messages of a binary COPY. Bytes that are not of that format throw PROTOCOL_ERROR.
class CopyDecoder {
 public:
  explicit CopyDecoder(const std::vector<const Column*>& columns);

  // Whether the message held a row; the last one holds only the trailer.
  bool decode(std::string_view message);

  // Points into the message and into this object.
  Row row() const { return row_; }

 private:
  struct Field {
    Kind kind;
    Kind element_kind;
    uint32_t wire_type;
    std::string storage;
  };

  std::vector<Field> fields_;
  std::vector<Value> row_;
  bool past_header_ = false;
};

}  // namespace lockstep::postgres
