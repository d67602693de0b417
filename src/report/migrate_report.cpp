#include "report/migrate_report.h"

#include <algorithm>

#include "base/json_writer.h"
#include "base/quantities.h"
#include "base/text.h"
#include "base/utf8.h"
#include "report/columns.h"
#include "report/lint_report.h"
#include "report/markup.h"
#include "report/schema_report.h"

namespace lockstep::inline report {
namespace {

using schema::migrate::Event;
using schema::migrate::Outcome;
using schema::migrate::Standing;

std::string detail_of(const Event& event) {
  std::string when = printable(event.recorded_at);
  switch (event.status) {
    case Event::Status::baseline:
      return when + ", by --baseline";
    case Event::Status::accepted:
      return when + ", edit accepted";
    case Event::Status::running:
      return fmt::format("{}, running or interrupted in statement {}", when, event.statements + 1);
    case Event::Status::stopped:
      return event.statements == 0 ? when + ", rollback failed"
                                   : fmt::format("{}, stopped after {}", when,
                                                 count_of(event.statements, "statement"));
    default:
      return when;
  }
}

void write_standings(const std::vector<Standing>& standings, Output& output) {
  Columns lines;
  for (const Standing& each : standings) {
    const Colour colour = each.state == Standing::State::applied   ? Colour::green
                          : each.state == Standing::State::pending ? Colour::yellow
                                                                   : Colour::red;
    std::vector<std::string> cells{
        output.paint(colour, replace_all(to_string(each.state), "_", " ")), printable(each.file)};
    if (each.event) {
      cells.push_back(detail_of(*each.event));
    }
    lines.add(std::move(cells));
  }
  lines.write(output);
}

void write_standing(const Standing& standing, JsonWriter& json) {
  const std::optional<Event>& event = standing.event;
  json.begin_object()
      .member("number", standing.number)
      .member("file", standing.file)
      .member("state", to_string(standing.state));
  json.member("recorded_at", event ? std::optional(event->recorded_at) : std::nullopt)
      .member("statements_done", event ? event->statements : 0)
      .member("interrupted", event && event->status == Event::Status::running)
      .end_object();
}

void write_outcome(const Outcome& outcome, JsonWriter& json) {
  json.begin_object()
      .member("name", outcome.database)
      .member("verdict", to_string(outcome.verdict))
      .member("error", outcome.error);
  json.member("written", outcome.written).member("ran", outcome.ran);
  json.member("sql", outcome.sql.empty() ? std::nullopt : std::optional(outcome.sql));
  write_lint_members(outcome.lint.value_or(schema::lint::Report()), json);
  json.key("migrations").begin_array();
  for (const Standing& standing : outcome.standings) {
    write_standing(standing, json);
  }
  std::string plan = outcome.plan ? "" : "null";
  if (outcome.plan) {
    Output text(&plan);
    write_plan_json(*outcome.plan, text);
  }
  json.end_array().key("plan").raw(replace_all(trim(plan), "\n", "\n      ")).end_object();
}

}  // namespace

void write_outcome_text(const Outcome& outcome, Output& output) {
  if (!outcome.sql.empty()) {
    output.write(outcome.sql);
    if (outcome.lint) {
      write_lint_text(*outcome.lint, output, "-- ");
    }
    output.write(outcome.summary.empty() ? "" : "-- " + outcome.summary + '\n');
    return;
  }
  if (outcome.lint) {
    write_lint_text(*outcome.lint, output);
    output.write(outcome.plan ? "\n" : "");
  }
  if (outcome.plan) {
    write_plan_text(*outcome.plan, output);
  }
  write_standings(outcome.standings, output);
  output.write(outcome.summary.empty() ? "" : printable_lines(outcome.summary) + '\n');
  for (const std::string& path : outcome.written) {
    output.write("Wrote " + printable(path) + '\n');
  }
}

void write_outcome_markdown(const Outcome& outcome, Output& output) {
  output.write(
      fmt::format("# {}: {}\n\n", markdown_code(outcome.database), to_string(outcome.verdict)));
  const std::string words = outcome.error ? outcome.error->what() : outcome.summary;
  output.write(words.empty() ? "" : markdown_prose(replace_all(words, "\n", " ")) + "\n\n");
  if (outcome.plan && outcome.plan->verdict() != Verdict::match) {
    write_plan_markdown(*outcome.plan, output);
    output.write("\n");
  }
  if (outcome.lint) {
    write_lint_markdown(*outcome.lint, output);
    output.write("\n");
  }
  output.write(outcome.sql.empty() ? "" : markdown_block("sql", outcome.sql) + '\n');
}

void write_outcomes_json(const std::vector<Outcome>& outcomes, Output& output) {
  const Outcome& worst = *std::ranges::max_element(outcomes, {}, &Outcome::verdict);
  JsonWriter json(4);
  json.begin_object()
      .member("format", 1)
      .member("verdict", to_string(worst.verdict))
      .member("error", worst.error);
  json.key("databases").begin_array();
  for (const Outcome& outcome : outcomes) {
    write_outcome(outcome, json);
  }
  output.write(json.end_array().end_object().take() + '\n');
}

Verdict verdict_of(const std::vector<Outcome>& outcomes) {
  return std::ranges::max_element(outcomes, {}, &Outcome::verdict)->verdict;
}

}  // namespace lockstep::inline report
