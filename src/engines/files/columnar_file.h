#pragma once

#include "engines/files/format.h"
#include "engines/files/table_file.h"

namespace lockstep::files {

// A Parquet or an Arrow file.
std::unique_ptr<TableFile> open_columnar(const Entry& file, Format format);

}  // namespace lockstep::files
