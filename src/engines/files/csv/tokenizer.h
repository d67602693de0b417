#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engines/files/csv/options.h"
#include "engines/files/input.h"

namespace lockstep::csv {

inline constexpr size_t kLongestRecord = size_t{128} << 20;
inline constexpr size_t kMostCells = 20'000;

struct Cell {
  std::string_view text;
  bool quoted = false;
};

// Cuts a file into records as RFC 4180 does, but any of LF, CRLF and CR ends one, a byte order mark
// is dropped, and a quote inside an unquoted cell is a character.
//
// With escapes, a backslash takes the next character into the cell, a lone CR is a character too,
// and so is any quote between tabs. A cell that had an escape counts as quoted, but for \N.
class Tokenizer {
 public:
  Tokenizer(const std::string& path, const Options& options, char delimiter);

  // False after the last record. Throws for text that is not UTF-8 and for an unclosed quote.
  bool next();

  // Valid until the next record. There is at least one.
  std::span<const Cell> cells() const { return {cells_.data(), count_}; }

  // The line, from 1, on which the record starts.
  uint64_t line() const { return line_; }

  // Whether text follows a closing quote, which makes the cells meaningless.
  bool is_malformed() const { return malformed_; }

  // A guess at the whole file, from the records so far.
  uint64_t estimate_records(uint64_t stored_size) const;

 private:
  bool cut_record();
  char* cut_quoted(char* quote, Cell& cell);
  char* cut_escaped(char* start, Cell& cell);
  void unescape_cells();
  char* find_stop(char* at) const;
  void finish_record(char* end);
  void refill();

  files::Input input_;
  char delimiter_;
  bool has_escapes_;
  std::vector<char> buffer_;
  char* start_ = nullptr;  // Of the next record.
  char* end_ = nullptr;    // Of the data. A line break follows, so that no search needs a bound.
  bool at_end_of_file_ = false;
  bool is_ascii_ = true;  // The whole buffer.
  uint64_t bytes_read_ = 0;

  std::vector<Cell> cells_;
  size_t count_ = 0;
  bool malformed_ = false;
  bool has_quoted_ = false;
  bool has_doubled_quote_ = false;
  uint64_t records_ = 0;
  uint64_t line_ = 0;
  uint64_t next_line_ = 1;
};

}  // namespace lockstep::csv
