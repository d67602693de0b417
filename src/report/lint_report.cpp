#include "report/lint_report.h"

#include <fmt/format.h>
#include "base/quantities.h"
#include "base/text.h"
#include "base/utf8.h"
#include "report/markup.h"
#include "report/rows_markdown.h"

namespace lockstep::inline report {
namespace {

using schema::lint::Finding;

std::string lint_summary(const schema::lint::Report& report) {
  return fmt::format(
      "Linted {}: {}{}.", count_of(report.files, "file"),
      report.findings.empty() ? "no findings" : count_of(report.findings.size(), "finding"),
      report.accepted.empty() ? "" : fmt::format(", and {} accepted", report.accepted.size()));
}

void write_findings(std::string_view name, const schema::lint::Findings& findings,
                    JsonWriter& json) {
  json.key(name).begin_array();
  for (const Finding& each : findings) {
    json.begin_object()
        .member("file", each.file)
        .member("line", each.line)
        .member("code", each.code)
        .member("object", each.object)
        .member("message", each.message)
        .member("advice", each.advice)
        .end_object();
  }
  json.end_array();
}

}  // namespace

void write_lint_text(const schema::lint::Report& report, Output& output, std::string_view prefix) {
  // Simple runners split a script at every semicolon.
  const auto write_line = [&](const std::string& line) {
    output.write(
        fmt::format("{}{}\n", prefix, prefix.empty() ? line : replace_all(line, ";", ",")));
  };
  for (const Finding& each : report.findings) {
    write_line(fmt::format("{}:{}: {} [{}]", printable(each.file), each.line,
                           printable(each.message),
                           prefix.empty() ? output.paint(Colour::red, each.code) : each.code));
    write_line("    safe way: " + printable(each.advice));
  }
  if (!report.findings.empty()) {
    write_line(
        fmt::format("To accept a finding, write \"-- lockstep: accept {}\" above its statement.",
                    report.findings[0].code));
  }
  for (const Notice& notice : report.notices) {
    write_line(fmt::format("Note: {} [{}]", printable(notice.message), notice.code));
  }
  if (report.files > 0) {
    write_line(lint_summary(report));
  }
}

void write_lint_markdown(const schema::lint::Report& report, Output& output) {
  output.write(fmt::format("## Lockstep lint\n\n{}\n", lint_summary(report)));
  output.write(report.findings.empty()
                   ? ""
                   : '\n' + markdown_header({"Where", "Code", "What happens", "The safe way"}));
  for (const Finding& each : report.findings) {
    output.write(markdown_row({markdown_code(fmt::format("{}:{}", each.file, each.line)),
                               markdown_code(each.code), markdown_prose(each.message),
                               markdown_prose(each.advice)}));
  }
  write_notices_markdown(report.notices, output);
}

void write_lint_members(const schema::lint::Report& report, JsonWriter& json) {
  write_findings("findings", report.findings, json);
  write_findings("accepted", report.accepted, json);
  json.member("notices", report.notices);
}

void write_lint_json(const schema::lint::Report& report, Output& output) {
  JsonWriter json(2);
  json.begin_object()
      .member("format", 1)
      .member("verdict", to_string(report.verdict()))
      .key("error")
      .null();
  write_lint_members(report, json);
  output.write(json.end_object().take() + '\n');
}

}  // namespace lockstep::inline report
