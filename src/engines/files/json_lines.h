#pragma once

#include "engines/files/table_file.h"

namespace lockstep::files {

// A file with one JSON object on each line. Any line may bring a new column, so this reads them
// all. A member that a line lacks is NULL.
std::unique_ptr<TableFile> open_json_lines(const Entry& file, const std::string& encoding,
                                           const std::stop_token& stop);

}  // namespace lockstep::files
