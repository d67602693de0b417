#include "support/following.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "base/text.h"

namespace lockstep::test {
namespace {

using Event = nlohmann::json;

std::vector<Event> whole_lines_of(const std::string& text) {
  std::vector<Event> events;
  for (const std::string& line : split(text.substr(0, text.rfind('\n') + 1), '\n')) {
    if (!line.empty()) {
      events.push_back(Event::parse(line));
    }
  }
  return events;
}

std::string line_of(const Event& difference) {
  return fmt::format("{} {} {}", difference.value("table", ""),
                     difference.contains("unsettled") ? "unsettled" : difference.value("kind", ""),
                     difference["key"].dump());
}

std::vector<std::string> follow_command(const std::vector<std::string>& options) {
  std::vector<std::string> arguments{"follow", "--format=jsonl", "--max-lag=500ms"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return lockstep_command(arguments);
}

std::map<std::string, Event> last_results(const std::vector<Event>& events) {
  std::map<std::string, Event> results;
  for (const Event& event : events) {
    if (event["type"] == "result") {
      results[event["mapping"]] = event;
    }
  }
  return results;
}

bool is_stale(const Event& result) { return contains(result["notices"].dump(), "NOT_CURRENT"); }

}  // namespace

Following::Following(const Workplace& work, size_t mappings,
                     const std::vector<std::string>& options)
    : process_(follow_command(options), work.launch()) {
  wait_until(
      [&] { return last_results(events()).size() == mappings || !process_.err_so_far().empty(); });
}

std::vector<Event> Following::events() const { return whole_lines_of(process_.out_so_far()); }

Following::Lines Following::open() const {
  std::map<std::string, std::string> by_key;
  for (const Event& event : events()) {
    const std::string key = event.value("table", "") + event.value("key", Event()).dump();
    if (event["type"] == "opened") {
      by_key[key] = line_of(event);
    } else if (event["type"] == "closed") {
      by_key.erase(key);
    }
  }
  Lines lines;
  for (const auto& [key, line] : by_key) {
    lines.insert(line);
  }
  return lines;
}

Following::Lines Following::ever_opened() const {
  Lines lines;
  for (const Event& event : events()) {
    if (event["type"] == "opened") {
      lines.insert(line_of(event));
    }
  }
  return lines;
}

void Following::expect_open(const Lines& wanted) const {
  try {
    wait_until([&] {
      const std::vector<Event> all = events();
      return !all.empty() && all.back()["type"] == "result" && open() == wanted &&
             std::ranges::none_of(last_results(all), [](const auto& result) {
               return is_stale(result.second) || result.second["verdict"] == "failed";
             });
    });
  } catch (const std::exception&) {
    EXPECT_EQ(open(), wanted);
    ADD_FAILURE() << process_.out_so_far().substr(0, 5000) << process_.err_so_far();
    throw;
  }
}

Event Following::result(const std::string& mapping) const {
  return last_results(events()).at(mapping);
}

std::string Following::notices(const std::string& mapping) const {
  std::vector<std::string> codes;
  const Event last = result(mapping);
  for (const Event& notice : last["notices"]) {
    codes.push_back(notice["code"]);
  }
  return join(codes, " ");
}

bool Following::has_started_over(const std::string& mapping) const {
  return std::ranges::any_of(events(), [&](const Event& event) {
    return event["type"] == "result" && event["mapping"] == mapping && is_stale(event);
  });
}

Following::Lines differences_in(const Finished& report) {
  Following::Lines lines;
  for (const Event& event : whole_lines_of(report.out)) {
    if (event["type"] == "difference") {
      lines.insert(line_of(event));
    }
  }
  return lines;
}

}  // namespace lockstep::test
