#include "engines/files/csv/reader.h"

#include <algorithm>
#include "base/quantities.h"
#include "base/text.h"
#include "engines/files/csv/cell_reader.h"
#include "engines/files/csv/layout.h"
#include "value/reading.h"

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

class CsvFile : public files::TableFile {
 public:
  CsvFile(const files::Entry& file, Options options)
      : path_(file.path), options_(std::move(options)), layout_(find_layout(file, options_)) {
    estimated_rows = layout_.estimated_rows;
    if (layout_.title_lines > 0) {
      notices.push_back(
          {"TITLE_SKIPPED",
           fmt::format(
               "line {} of {} is taken for the header, and {} of text above it for a title; "
               "--header-line names another",
               layout_.header_line, path_, count_of(layout_.title_lines, "line"))});
    }
    for (const std::string& name : layout_.names) {
      add_column(name);
    }
    layout_.first_rows.clear();
  }

  void read(files::FileScan& scan) const override {
    std::vector<CellReader> readers;
    for (const files::FileScan::Wanted& wanted : scan.wanted) {
      readers.emplace_back(*wanted.column, options_, !scan.hides_values);
    }
    // A row of NULLs and a spreadsheet's empty row look alike. It is a row only where it can be
    // one.
    const bool may_be_empty = scan.may_be_all_null || options_.has_escapes;
    const size_t width = layout_.names.size();
    Tokenizer tokenizer(path_, options_, layout_.delimiter);
    while (scan.rows_left > 0 && tokenizer.next()) {
      const std::span<const Cell> cells = tokenizer.cells();
      if (tokenizer.line() <= layout_.header_line ||
          (is_empty_row(cells, width) && (cells.size() != width || !may_be_empty))) {
        continue;
      }
      try {
        if (cells.size() != width || tokenizer.is_malformed()) [[unlikely]] {
          check_shape(tokenizer, width);
        }
        for (size_t i = 0; i < readers.size(); ++i) {
          readers[i].read(cells[scan.wanted[i].place], scan.row[scan.wanted[i].slot]);
        }
      } catch (const Error& error) {
        throw error.within(fmt::format("line {}", tokenizer.line()));
      }
      scan.pass_on();
    }
  }

 private:
  void add_column(const std::string& name) {
    const size_t place = columns.size();
    Column column{.name = name,
                  .type = {.kind = Kind::unknown, .name = "text", .dynamic = true},
                  .nullable = false,
                  .may_be_hex = true};
    std::string_view option;
    for (const std::vector<std::string>& row : layout_.first_rows) {
      if (place < row.size() && row[place] != options_.null_text) {
        option = option.empty() ? option_for(row[place], options_) : option;
        column.may_be_hex = column.may_be_hex && read_bare_hex(row[place]);
      }
    }
    if (!option.empty()) {
      notices.push_back({kLocalSpelling,
                         fmt::format("'{}' is compared as it is written; if the other file writes "
                                     "its values another way, set {}",
                                     name, option)});
    }
    columns.push_back(std::move(column));
  }

  std::string path_;
  Options options_;
  Layout layout_;
};

}  // namespace

std::unique_ptr<files::TableFile> open_csv(const files::Entry& file, const Options& options) {
  return std::make_unique<CsvFile>(file, options);
}

}  // namespace lockstep::csv
