#pragma once

#include <memory>
#include "source/location.h"
#include "source/row_source.h"
#include "source/session.h"

namespace lockstep::files {

// Whether a bare path is a folder, a glob, a pipe, or a file with the ending of a table's.
bool is_files_path(const std::string& path);

std::unique_ptr<RowSource> open_files(const Location& location, const SessionOptions& options);

}  // namespace lockstep::files
