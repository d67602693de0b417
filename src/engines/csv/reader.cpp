#include "engines/csv/reader.h"

#include <algorithm>

#include "base/quantities.h"
#include "base/text.h"
#include "engines/csv/cell_reader.h"

namespace lockstep::csv {
namespace {

// In a row that has every cell, spaces are values.
bool is_empty_row(std::span<const Cell> cells, size_t width) {
  return std::ranges::all_of(cells, [&](const Cell& cell) {
    return !cell.quoted && (cells.size() == width ? cell.text : trim(cell.text)).empty();
  });
}

void check_shape(const Tokenizer& tokenizer, size_t width) {
  const std::span<const Cell> cells = tokenizer.cells();
  if (tokenizer.is_malformed()) {
    throw make_error("INVALID_CSV",
                     "text follows a closing quote; inside quotes, a quote is written twice");
  }
  if (cells.size() < width || !std::ranges::all_of(cells.subspan(width), [](const Cell& cell) {
        return trim(cell.text).empty();
      })) {
    throw make_error("INVALID_CSV", "it has {} where the header has {}; {}",
                     count_of(cells.size(), "cell"), width,
                     cells.size() < width ? "is it a footer, or is the file cut short?"
                                          : "a cell that holds the delimiter needs quotes");
  }
}

}  // namespace

void read_rows(const std::string& path, const Layout& layout, const Options& options,
               const Select& select, uint64_t& rows_wanted, const RowHandler& handler) {
  std::vector<CellReader> readers;
  std::vector<size_t> places;
  for (const Column* column : select.columns) {
    readers.emplace_back(*column, options, !select.table->hides_values);
    places.push_back(column->wire_type);
  }
  // A row of NULLs and a spreadsheet's empty row look alike. It is a row only where it can be one.
  const bool may_be_all_null = std::ranges::all_of(select.columns, &Column::nullable);
  const size_t width = layout.names.size();
  std::vector<Value> row(readers.size());

  Tokenizer tokenizer(path, options.encoding, layout.delimiter);
  while (rows_wanted > 0 && tokenizer.next()) {
    const std::span<const Cell> cells = tokenizer.cells();
    if (tokenizer.line() <= layout.header_line ||
        (is_empty_row(cells, width) && (cells.size() != width || !may_be_all_null))) {
      continue;
    }
    try {
      if (cells.size() != width || tokenizer.is_malformed()) [[unlikely]] {
        check_shape(tokenizer, width);
      }
      for (size_t i = 0; i < row.size(); ++i) {
        readers[i].read(cells[places[i]], row[i]);
      }
    } catch (const Error& error) {
      throw error.within(fmt::format("line {}", tokenizer.line()));
    }
    --rows_wanted;
    handler(row);
  }
}

}  // namespace lockstep::csv
