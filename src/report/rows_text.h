#pragma once

#include <string>

#include "base/output.h"
#include "rows/result.h"

namespace lockstep::inline report {

// A line per table, then each table's causes and differences, then the outcome.
void write_rows_text(const RunResult& result, Output& output);

// One table's error, notices, causes and differences, if it has any.
void write_table_details(const TableResult& table, Output& output);

void write_notices(const std::vector<Notice>& notices, std::string_view indent, Output& output);

// Whether the bare value could be misread, as an empty one or the word NULL could.
bool needs_quotes(const std::optional<std::string>& value);

std::string paint_verdict(Verdict verdict, const Output& output);

// Two values for adjoining cells: shortened around their difference, printable, and quoted where
// they could be misread.
Both<std::string> value_cells(const Both<std::optional<std::string>>& values, const Output& output);

}  // namespace lockstep::inline report
