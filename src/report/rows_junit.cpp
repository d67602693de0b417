#include "report/rows_junit.h"

#include <algorithm>

#include "base/text.h"
#include "report/markup.h"
#include "report/rows_text.h"
#include "report/wording.h"

namespace lockstep::inline report {
namespace {

std::string in_seconds(std::chrono::milliseconds time) {
  return fmt::format("{}.{:03}", time.count() / 1000, time.count() % 1000);
}

bool is_failure(const TableResult& table) {
  return table.verdict == Verdict::mismatch && !table.accepted;
}

std::string details_of(const TableResult& table) {
  std::string details;
  Output text(&details);
  write_table_details(table, text);
  return escape_markup_lines(trim(details));
}

// Its list of differences may be of any length, and so is passed on as it is made.
void write_failure(const TableResult& table, Output& output) {
  output.write(fmt::format(R"(      <failure type="mismatch" message="{}">)",
                           escape_markup(describe_remarks(table))));
  Output text([&](std::string_view lines) { output.write(escape_markup_lines(lines)); });
  write_table_details(table, text);
  output.write("</failure>\n");
}

void write_case(const TableResult& table, Output& output) {
  output.write(fmt::format("    <testcase classname=\"lockstep\" name=\"{}\" time=\"{}\">\n",
                           escape_markup(table_heading(table)), in_seconds(table.elapsed)));
  if (table.error) {
    output.write(fmt::format("      <error type=\"{}\" message=\"{}\">{}</error>\n",
                             escape_markup(table.error->code()), escape_markup(table.error->what()),
                             details_of(table)));
  } else if (is_failure(table)) {
    write_failure(table, output);
  } else if (const std::string details = details_of(table); !details.empty()) {
    output.write(fmt::format("      <system-out>{}</system-out>\n", details));
  }
  output.write("    </testcase>\n");
}

std::string notice_lines(const std::vector<Notice>& notices) {
  std::string lines;
  Output text(&lines);
  write_notices(notices, "", text);
  return escape_markup_lines(lines);
}

void write_failed_notice(const std::string& code, std::vector<Notice> notices, Output& output) {
  std::erase_if(notices, [&](const Notice& notice) { return notice.code != code; });
  output.write(fmt::format(
      "    <testcase classname=\"lockstep\" name=\"{0}\" time=\"0.000\">\n"
      "      <failure type=\"mismatch\" message=\"fails on {0}\">{1}</failure>\n    </testcase>\n",
      escape_markup(code), notice_lines(notices)));
}

void write_properties(const Derivation& derivation, Output& output) {
  const auto property = [](std::string_view name, std::string_view value) {
    return fmt::format("      <property name=\"{}\" value=\"{}\"/>\n", name, value);
  };
  output.write("    <properties>\n" + property("report", to_string(derivation.kind)) +
               property("made_at", describe_time(derivation.made_at)) +
               property("run_verdict", to_string(derivation.run_verdict)) + "    </properties>\n");
}

}  // namespace

void write_rows_junit(const RunResult& result, Output& output) {
  const std::string totals = fmt::format(
      R"(name="lockstep{}" tests="{}" failures="{}" errors="{}" time="{}")",
      result.derivation ? ' ' + describe_subject(result) : "",
      result.tables.size() + result.failed_on.size(),
      std::ranges::count_if(result.tables, is_failure) + std::ssize(result.failed_on),
      std::ranges::count_if(result.tables,
                            [](const TableResult& table) { return table.error.has_value(); }),
      in_seconds(result.elapsed));
  output.write(fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n", totals));
  std::string remarks = notice_lines(result.notices);
  if (result.derivation) {
    write_properties(*result.derivation, output);
    remarks += escape_markup(describe_derivation(result));
  }
  for (const TableResult& table : result.tables) {
    write_case(table, output);
  }
  for (const std::string& code : result.failed_on) {
    write_failed_notice(code, result.notices, output);
  }
  if (!remarks.empty()) {
    output.write(fmt::format("    <system-out>{}</system-out>\n", remarks));
  }
  output.write("  </testsuite>\n</testsuites>\n");
}

}  // namespace lockstep::inline report
