#pragma once

#include "engines/files/csv/options.h"
#include "engines/files/table_file.h"

namespace lockstep::csv {

// Its columns have no types. They are read as those that the table's columns have been given.
std::unique_ptr<files::TableFile> open_csv(const files::Entry& file, const Options& options);

}  // namespace lockstep::csv
