#include "cli/commands/follow_command.h"

#include <map>
#include <set>

#include "app/follow/follow.h"
#include "cli/commands/project_options.h"
#include "cli/progress_line.h"
#include "report/follow_report.h"
#include "report/rows_json.h"
#include "report/rows_text.h"

namespace lockstep::cli {
namespace {

constexpr const char* kFollowExamples = R"(Examples:
  Watch every mapping until Ctrl-C:
    lockstep follow --max-lag 10s
  Before a cut-over, exit 0 only if the replica is right after ten minutes of traffic:
    lockstep follow orders --for 10m --format jsonl)";

// Of one table's events between two of its results.
constexpr uint64_t kEventsInText = 20;

struct FollowState {
  FollowRequest request;
  ProjectPaths paths;
  ReadingOptions reading;
  RunOptions run;
  std::string format = "text";
  bool no_values = false;
};

// Prints the events, above a line of status.
class EventPrinter : public FollowListener {
 public:
  EventPrinter(bool is_json, bool shows_status, Output& output)
      : is_json_(is_json),
        output_(output),
        line_([this](std::chrono::milliseconds elapsed) { return status(elapsed); }, shows_status) {
  }

  void on_difference(const TableResult& table, const Difference& difference) override {
    line_.interrupt([&] {
      if (is_json_) {
        write_difference_event_json(table, difference, now_in_milliseconds(), output_);
      } else if (++tables_[table.mapping].events <= kEventsInText) {
        write_difference_event(table, difference, now_in_milliseconds(), output_);
      }
    });
  }

  void on_result(const TableResult& table, bool is_news) override {
    line_.interrupt([&] {
      Standing& standing = tables_[table.mapping];
      if (is_json_) {
        write_result_event_json(table, now_in_milliseconds(), output_);
      } else {
        write_text(table, is_news, standing);
      }
      standing.verdict = table.verdict;
      standing.open = table.counts.differences();
      standing.is_stale = table.has_notice("NOT_CURRENT");
      output_.flush();
    });
  }

 private:
  struct Standing {
    std::optional<Verdict> verdict;
    uint64_t open = 0;
    bool is_stale = false;
    uint64_t events = 0;
    std::set<std::string> told;  // The codes of its notices.
  };

  void write_text(const TableResult& table, bool is_news, Standing& standing) {
    if (const uint64_t events = std::exchange(standing.events, 0); events > kEventsInText) {
      output_.write(fmt::format("  … and {} more\n", format_count(events - kEventsInText)));
    }
    if (!is_news) {
      return;
    }
    write_result_event(table, now_in_milliseconds(), output_);
    const std::set<std::string> told = std::exchange(standing.told, {});
    for (const Notice& notice : table.notices) {
      standing.told.insert(notice.code);
      write_notices(told.contains(notice.code) ? std::vector<Notice>() : std::vector{notice}, "  ",
                    output_);
    }
  }

  std::string status(std::chrono::milliseconds elapsed) const {
    uint64_t open = 0;
    uint64_t failed = 0;
    uint64_t stale = 0;
    for (const auto& [mapping, standing] : tables_) {
      open += standing.open;
      failed += standing.verdict > Verdict::mismatch ? 1 : 0;
      stale += standing.is_stale ? 1 : 0;
    }
    if (tables_.empty()) {
      return progress.rows_read == 0 ? "opening the logs, which waits for running transactions"
                                     : "comparing: " + describe_progress(progress, elapsed);
    }
    std::string text = fmt::format("{}, {} open, {}", count_of(tables_.size(), "table"),
                                   format_count(open), count_of(changes_read, "change"));
    if (const SteadyTime time = current_to; time != SteadyTime()) {
      const auto age = std::chrono::ceil<std::chrono::seconds>(steady_now() - time);
      text += fmt::format(", as of {}s ago", age.count());
    }
    text += stale > 0 ? fmt::format(", {} not current", stale) : "";
    return text + (failed > 0 ? fmt::format(", {} failed", failed) : "");
  }

  bool is_json_;
  Output& output_;
  std::map<std::string, Standing> tables_;  // Guarded by the line.
  ProgressLine line_;
};

Verdict follow(FollowState& state, const std::stop_token& stop) {
  const bool is_json = state.format == "jsonl";
  RunSettings settings = state.run.settings(stop);
  settings.with_values = !state.no_values;
  settings.limit = is_json ? std::nullopt : std::optional(kEventsInText);
  Project project(state.paths, settings.session);
  state.request.adjust = [&](CompareOptions& options) { state.reading.apply(options); };
  Output output;
  std::optional<EventPrinter> printer(std::in_place, is_json, state.run.shows_progress(), output);
  const RunResult result = follow_mappings(project, state.request, settings, *printer);
  printer.reset();
  if (is_json) {
    write_rows_json_lines(result, output);
  } else {
    output.write("\n");
    write_rows_text(result, output);
  }
  output.flush();
  return conclude(result);
}

}  // namespace

Command follow_command() {
  const auto state = std::make_shared<FollowState>();
  FollowRequest& request = state->request;
  Command command{
      .name = "follow",
      .summary = "Compare the mappings, and keep the result current from the change logs",
      .examples = kFollowExamples,
      .options = {list_option("MAPPING", "", "Mappings to follow (all)", request.mappings),
                  parsed_option("--for", "TIME", "End after this long (at Ctrl-C)",
                                [&request](const std::string& text) {
                                  request.duration = parse_duration(text);
                                }),
                  choice_option("--format", {"text", "jsonl"}, "The events' format (text)",
                                state->format),
                  flag("--no-values", "List keys and column names, but no values",
                       state->no_values),
                  fail_on_option(request.gate)},
      .json_lists = {"tables"},
      .run = [state](const std::stop_token& stop) { return follow(*state, stop); }};
  append(command.options, project_options(state->paths));
  append(command.options, state->reading.options());
  std::erase_if(command.options,
                [](const Option& option) { return option.names.starts_with("--recheck"); });
  append(command.options, state->run.options());
  return command;
}

}  // namespace lockstep::cli
