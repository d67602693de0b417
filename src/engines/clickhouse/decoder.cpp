#include "engines/clickhouse/decoder.h"

namespace lockstep::clickhouse {
namespace {

// Whether a column that is described so can arrive as this type.
bool fits(const Column& column, const Type& type) {
  const Type described = parse_type(column.type.name);
  return !column.expression.empty() || described.family == "AggregateFunction" ||
         type.name == column.type.name ||
         (type.kind == column.type.kind && type.kind != Kind::decimal) ||
         (type.layout == Layout::string && is_selected_as_text(described));
}

}  // namespace

RowDecoder::RowDecoder(const std::vector<const Column*>& columns, const RowHandler& handler)
    : columns_(columns), handler_(handler), storage_(columns.size()), row_(columns.size()) {}

size_t RowDecoder::decode(std::string_view bytes) {
  Cursor cursor(bytes);
  if (!has_header() && !read_header(cursor)) {
    return 0;
  }
  while (true) {
    values_.forget_types();
    const size_t used = bytes.size() - cursor.left();
    for (size_t i = 0; i < row_.size(); ++i) {
      row_[i] = values_.read(types_[i], cursor, storage_[i]);
    }
    const uint8_t mark = cursor.byte();
    if (cursor.ran_out()) {
      return used;
    }
    if (mark != kRowMark) {
      throw not_rows();
    }
    handler_(row_);
  }
}

bool RowDecoder::read_header(Cursor& cursor) {
  const uint64_t count = cursor.varint();
  if (count != columns_.size() + 1 && !cursor.ran_out()) {
    throw not_rows();
  }
  std::vector<std::string_view> names_and_types;
  while (names_and_types.size() < 2 * count && !cursor.ran_out()) {
    names_and_types.push_back(cursor.sized());
  }
  if (cursor.ran_out()) {
    return false;
  }
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Type& type = types_.emplace_back(parse_type(names_and_types[count + i]));
    if (type.layout == Layout::opaque || !fits(*columns_[i], type)) {
      throw make_error("DATA_CHANGED", "the type of '{}' changed during the run; run again",
                       columns_[i]->name);
    }
  }
  return true;
}

}  // namespace lockstep::clickhouse
