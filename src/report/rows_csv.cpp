#include "report/rows_csv.h"

#include <algorithm>
#include "base/text.h"
#include "base/utf8.h"
#include "report/markup.h"
#include "report/wording.h"

namespace lockstep::inline report {
namespace {

using CsvCell = std::optional<std::string>;

void write_csv_line(const std::vector<CsvCell>& cells, Output& output) {
  constexpr size_t kCells = 7;
  std::vector<std::string> written(kCells);
  // The report may go to a terminal.
  std::ranges::transform(cells, written.begin(), [](const CsvCell& cell) {
    return csv_cell(cell ? printable_lines(*cell) : cell);
  });
  output.write(join(written, ",") + "\r\n");
}

// A control character is written with a backslash, which must not look like a value's own.
CsvCell escaped_cell(const CsvCell& value) {
  return value ? replace_all(*value, "\\", "\\\\") : value;
}

void write_csv_remark(const CsvCell& table, Verdict verdict, const std::string& note,
                      Output& output) {
  write_csv_line({table, std::string(to_string(verdict)), {}, {}, {}, {}, note}, output);
}

void write_csv_table(const TableResult& table, Output& output) {
  uint64_t listed = 0;
  table.for_each_difference([&](const Difference& difference) {
    ++listed;
    const std::string kind(to_string(difference.kind));
    const std::string key = describe_key(difference, table);
    const CsvCell note = difference.resolved
                             ? "resolved"
                             : (difference.unsettled ? CsvCell("unsettled") : std::nullopt);
    if (difference.fields.empty()) {
      write_csv_line({table.title(), kind, key, {}, {}, {}, note}, output);
    }
    for (const FieldDifference& field : difference.fields) {
      write_csv_line(
          {table.title(), kind, key, field.column, escaped_cell(field.values[source_side]),
           escaped_cell(field.values[target_side]),
           field.has_values ? note : note.value_or("values withheld")},
          output);
    }
  });
  const bool is_told_by_rows = listed > 0 && listed == table.counts.differences() &&
                               table.failed_on.empty() &&
                               !table.has_notice("COLUMN_MISSING_IN_TARGET");
  if (table.verdict != Verdict::match && !is_told_by_rows) {
    write_csv_remark(table.title(), table.verdict,
                     table.error
                         ? table.error->what()
                         : (table.has_notice("COUNTS_ONLY") ? describe_rows(table) + "; " : "") +
                               describe_remarks(table),
                     output);
  }
}

}  // namespace

void write_rows_csv(const RunResult& result, Output& output) {
  output.write("table,kind,key,column,source,target,note\r\n");
  for (const TableResult& table : result.tables) {
    write_csv_table(table, output);
  }
  if (!result.failed_on.empty()) {
    write_csv_remark({}, Verdict::mismatch, "fails on " + join(result.failed_on, ", "), output);
  }
}

}  // namespace lockstep::inline report
