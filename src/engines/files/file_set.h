#pragma once

#include <optional>
#include <unordered_map>
#include "engines/files/csv/options.h"
#include "engines/files/format.h"
#include "engines/files/listing.h"
#include "engines/files/partitions.h"
#include "engines/files/table_file.h"
#include "source/session.h"

namespace lockstep::files {

// How a location's files are to be read.
struct Reading {
  std::optional<Format> format;  // Of a file whose name and content do not tell.
  csv::Options options;
  SessionOptions session;
};

// Throws for a file that is of no format, or cannot be described.
std::pair<Format, std::unique_ptr<TableFile>> open_file(const Entry& file, const Reading& reading);

// The files of one table, as they were when it was made. `reading` must outlive it.
class FileSet {
 public:
  // Throws COLUMNS_DIFFER where no one type holds a column's values in all files.
  FileSet(Whereabouts whereabouts, const Reading& reading);

  // It has each column of any file, and the partitions. A column's `wire_type` is its place here.
  const Table& table() const { return table_; }

  // Fills in the rest of `scan`, for each file in turn.
  void read(const Select& select, FileScan scan) const;

  // Throws DATA_CHANGED if a file has changed, come or gone.
  void refuse_changes() const;

 private:
  struct Member {
    std::unique_ptr<TableFile> file;
    std::unordered_map<size_t, size_t> places;  // In the file, by those in the table.
    std::unordered_map<size_t, std::optional<std::string>> partitions;
  };

  void add(const Entry& entry);
  size_t add_column(const Column& column, const std::string& path);
  void add_partitions(const std::string& path, Member& member);
  void note_missing_columns();

  Whereabouts whereabouts_;
  const Reading& reading_;
  std::vector<Entry> entries_;
  std::vector<Member> members_;
  Table table_;
  std::unordered_map<std::string, size_t> places_;
  std::vector<std::string> origins_;  // Each column's first type, and the file that has it.
};

}  // namespace lockstep::files
