#include "report/rows_markdown.h"

#include "base/quantities.h"
#include "report/excerpt.h"
#include "report/markup.h"
#include "report/rows_text.h"
#include "report/wording.h"

namespace lockstep::inline report {
namespace {

constexpr size_t kMarkdownKeyWidth = 80;

void write_causes_markdown(const TableResult& table, Output& output) {
  output.write(table.causes.empty() ? ""
                                    : '\n' + markdown_header({"Column", "Rows", "Cause", "Try"}));
  for (const Cause& cause : table.causes) {
    output.write(markdown_row({markdown_code(cause.column), format_count(cause.count),
                               markdown_prose(cause.description), markdown_code(cause.setting)}));
  }
  for (const NumericDifferences& each : table.numeric_differences) {
    output.write(
        markdown_row({markdown_code(each.column), "", describe_numeric_differences(each), ""}));
  }
}

void write_differences_markdown(const TableResult& table, Output& output) {
  const Output plain([](std::string_view) {});
  uint64_t listed = 0;
  table.for_each_difference([&](const Difference& difference) {
    output.write(listed++ > 0 ? ""
                              : '\n' + markdown_header({"Key", "Difference", "Source", "Target"}));
    const std::string key =
        markdown_code(shortened(describe_key(difference, table), kMarkdownKeyWidth));
    const std::string status(describe_status(difference));
    if (difference.fields.empty()) {
      output.write(
          markdown_row({key, std::string(describe_kind(difference.kind)) + status, "", ""}));
    }
    for (const FieldDifference& field : difference.fields) {
      const Both<std::string> cells =
          field.has_values ? value_cells(field.values, plain) : Both<std::string>{};
      output.write(
          markdown_row({key, markdown_code(field.column) + status,
                        markdown_code(cells[source_side]), markdown_code(cells[target_side])}));
    }
  });
  if (listed < table.counts.differences()) {
    output.write(fmt::format("\n{} not listed.\n",
                             count_of(table.counts.differences() - listed, "difference")));
  }
}

}  // namespace

void write_notices_markdown(const std::vector<Notice>& notices, Output& output) {
  output.write(notices.empty() ? "" : "\n");
  for (const Notice& notice : notices) {
    output.write(
        fmt::format("- {}: {}\n", markdown_code(notice.code), markdown_prose(notice.message)));
  }
}

void write_rows_markdown(const RunResult& result, Output& output) {
  output.write(fmt::format("## Lockstep: {}\n\n{}\n\n", to_string(result.verdict()),
                           markdown_prose(describe_outcome(result))));
  if (result.derivation) {
    output.write(markdown_prose(describe_derivation(result)) + "\n\n");
  }
  output.write(markdown_header({"Table", "Verdict", "Rows", "Findings"}));
  for (const TableResult& table : result.tables) {
    output.write(
        markdown_row({markdown_code(table_heading(table)), std::string(to_string(table.verdict)),
                      describe_rows(table), markdown_prose(describe_remarks(table))}));
  }
  write_notices_markdown(result.notices, output);
  for (const TableResult& table : result.tables) {
    std::vector<Notice> notices = table.notices;
    if (table.error) {
      notices.insert(notices.begin(), {table.error->code(), table.error->what()});
    }
    if (!notices.empty() || table.counts.differences() > 0) {
      output.write(fmt::format("\n### {}\n", markdown_code(table_heading(table))));
      write_notices_markdown(notices, output);
      write_causes_markdown(table, output);
      write_differences_markdown(table, output);
    }
  }
}

}  // namespace lockstep::inline report
