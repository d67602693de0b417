#include "report/follow_report.h"

#include "base/text.h"
#include "base/utf8.h"
#include "report/excerpt.h"
#include "report/rows_json.h"
#include "report/rows_text.h"
#include "report/wording.h"

namespace lockstep::inline report {
namespace {

std::string event_start(const TableResult& table, int64_t time, const Output& output) {
  return fmt::format("{}  {}  ", output.paint(Colour::dim, describe_time(time)),
                     printable(table.title()));
}

JsonWriter begin_event(std::string_view type, int64_t time) {
  JsonWriter json;
  json.begin_object().member("type", type).member("at", describe_time(time));
  return json;
}

}  // namespace

void write_difference_event(const TableResult& table, const Difference& difference, int64_t time,
                            Output& output) {
  constexpr size_t kLongestKey = 200;
  std::string line = event_start(table, time, output) +
                     (difference.resolved ? output.paint(Colour::green, "closed  ")
                                          : output.paint(Colour::red, "opened  ")) +
                     printable(shortened(describe_key(difference, table), kLongestKey));
  if (!difference.resolved) {
    line += fmt::format("  {}{}", describe_kind(difference.kind), describe_status(difference));
    for (const FieldDifference& field : difference.fields) {
      const Both<std::string> cells = value_cells(field.values, output);
      line += "  " + printable(field.column) +
              (field.has_values ? fmt::format(": {} / {}", cells[0], cells[1]) : "");
    }
  }
  output.write(line + '\n');
}

void write_result_event(const TableResult& table, int64_t time, Output& output) {
  const std::string remarks =
      table.error ? printable(table.error->what()) : describe_remarks(table);
  output.write(event_start(table, time, output) + paint_verdict(table.verdict, output) +
               (remarks.empty() ? "" : "  " + remarks) + '\n');
}

void write_difference_event_json(const TableResult& table, const Difference& difference,
                                 int64_t time, Output& output) {
  JsonWriter json = begin_event(difference.resolved ? "closed" : "opened", time);
  write_difference_members(difference, table.listed_columns, json.member("table", table.title()));
  output.write(json.end_object().take() + '\n');
}

void write_result_event_json(const TableResult& table, int64_t time, Output& output) {
  JsonWriter json = begin_event("result", time);
  write_table_members(table, json);
  output.write(json.end_object().take() + '\n');
}

}  // namespace lockstep::inline report
