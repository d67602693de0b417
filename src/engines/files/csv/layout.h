#pragma once

#include <string>
#include <vector>

#include "engines/files/arrow_module.h"
#include "engines/files/csv/options.h"

namespace lockstep::csv {

// How one file is laid out, as its first records show.
struct Layout {
  char delimiter = ',';
  uint64_t header_line = 0;  // Zero where the options give the names.
  uint64_t title_lines = 0;  // Lines with text that were found above the header.
  std::vector<std::string> names;

  std::vector<std::vector<std::string>> first_rows;
  uint64_t estimated_rows = 0;
};

Layout find_layout(const files::Entry& file, Options options);

}  // namespace lockstep::csv
