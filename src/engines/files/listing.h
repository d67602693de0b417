#pragma once

#include <map>
#include <string>
#include <vector>
#include "engines/files/arrow_module.h"

namespace lockstep::files {

// Where one table's files are.
struct Whereabouts {
  std::string root;  // A file, or a folder.
  // What the paths under the root must match, a folder at a time. Empty takes all.
  std::vector<std::string> patterns;
  bool is_file = false;
};

struct Contents {
  std::map<std::string, Whereabouts> tables;
  bool is_one_table = false;
  std::vector<std::string> passed_over;  // The names of entries that hold no table.
};

bool is_glob(const std::string& path);

// A file or a glob is one table, and so is a folder of parts or of partitions. In any other folder,
// each file with a known ending is a table, and so is each folder that has such files at any depth.
Contents find_tables(const std::string& path);

// All files count, whatever their endings, but for hidden ones and markers such as _SUCCESS.
// Refuses those of Delta Lake, Iceberg and Hudi, among which are rows that have been deleted.
std::vector<Entry> list_files(const Whereabouts& table);

}  // namespace lockstep::files
