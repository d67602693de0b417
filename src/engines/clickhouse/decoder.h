#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engines/clickhouse/value_reader.h"
#include "sql/connection.h"

namespace lockstep::clickhouse {

inline constexpr const char* kRowFormat = "RowBinaryWithNamesAndTypes";

// Selected as the last column of every read. No text has this byte, so an error that the server
// appends to the rows cannot be taken for more of them.
inline constexpr int kRowMark = 255;

// Decodes an answer by the types that it declares, which must be those of the columns asked for.
class RowDecoder {
 public:
  // Both must outlive the decoder.
  RowDecoder(const std::vector<const Column*>& columns, const RowHandler& handler);

  // Passes on the whole rows at the start of `bytes`, and returns their size. Throws
  // PROTOCOL_ERROR for bytes that are no row.
  size_t decode(std::string_view bytes);

  bool has_header() const { return !types_.empty(); }

 private:
  bool read_header(Cursor& cursor);

  const std::vector<const Column*>& columns_;
  const RowHandler& handler_;
  ValueReader values_;
  std::vector<Type> types_;
  std::vector<std::string> storage_;
  std::vector<Value> row_;
};

}  // namespace lockstep::clickhouse
