#include "config/schedule.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/quantities.h"
#include "base/text.h"
#include "value/temporal.h"

namespace lockstep::inline config {
namespace {

struct Field {
  int64_t least;
  int64_t most;
  std::string_view names;  // Separated by spaces, from `least` on.
};

int64_t read_bound(const std::string& text, const Field& field) {
  const std::vector<std::string> names = split(field.names, ' ');
  const auto named = std::ranges::find(names, text);
  return named != names.end() ? field.least + (named - names.begin())
                              : parse_integer_between(text, field.least, field.most);
}

// A list of `*`, `N` or `N-M`, each with an optional `/STEP`.
std::bitset<60> read_cron_field(const std::string& text, const Field& field) {
  std::bitset<60> chosen;
  for (const std::string& item : split(text, ',')) {
    const size_t slash = item.find('/');
    const bool stepped = slash != std::string::npos;
    const std::string range = item.substr(0, slash);
    const size_t dash = range.find('-');
    const int64_t first = range == "*" ? field.least : read_bound(range.substr(0, dash), field);
    int64_t last = range == "*" || stepped ? field.most : first;
    if (dash != std::string::npos) {
      last = read_bound(range.substr(dash + 1), field);
    }
    if (last < first) {
      throw make_error("INVALID_OPTION", "the range '{}' runs backwards", range);
    }
    const int64_t step = stepped ? parse_integer_between(item.substr(slash + 1), 1, field.most) : 1;
    for (int64_t value = first; value <= last; value += step) {
      chosen.set(value);
    }
  }
  return chosen;
}

std::vector<std::string> split_fields(std::string_view text) {
  static const std::map<std::string, std::string> words{
      {"@hourly", "0 * * * *"},  {"@daily", "0 0 * * *"},  {"@weekly", "0 0 * * 0"},
      {"@monthly", "0 0 1 * *"}, {"@yearly", "0 0 1 1 *"},
  };
  const std::string lower = replace_all(to_lower(trim(text)), "\t", " ");
  std::vector<std::string> fields = split(words.contains(lower) ? words.at(lower) : lower, ' ');
  std::erase(fields, "");
  if (fields.size() != 5) {
    throw make_error("INVALID_OPTION",
                     "'{}' is not a cron expression; write five fields, as in \"*/15 * * * *\", "
                     "or @hourly, @daily, @weekly, @monthly or @yearly",
                     text);
  }
  return fields;
}

}  // namespace

Schedule::Schedule(std::string_view text) {
  const std::vector<std::string> fields = split_fields(text);
  minutes_ = read_cron_field(fields[0], {0, 59, ""});
  hours_ = read_cron_field(fields[1], {0, 23, ""});
  days_ = read_cron_field(fields[2], {1, 31, ""});
  months_ = read_cron_field(fields[3], {1, 12, "jan feb mar apr may jun jul aug sep oct nov dec"});
  weekdays_ = read_cron_field(fields[4], {0, 7, "sun mon tue wed thu fri sat"});
  weekdays_[0] = weekdays_[0] || weekdays_[7];
  either_day_ = !fields[2].starts_with('*') && !fields[4].starts_with('*');
  if (!search(0)) {
    throw make_error("INVALID_OPTION", "'{}' is never due", text);
  }
}

bool Schedule::is_due_on(int64_t midnight) const {
  constexpr int64_t kWeekdayOf1970 = 4;
  const CivilDate date = date_of(midnight);
  const bool by_day = days_[date.day];
  const bool by_weekday = weekdays_[(midnight / kSecondsPerDay + kWeekdayOf1970) % 7];
  return months_[date.month] && (either_day_ ? by_day || by_weekday : by_day && by_weekday);
}

std::optional<int64_t> Schedule::search(int64_t seconds) const {
  // A leap day falls on a given weekday at least this often.
  constexpr int64_t kLongestGap = 41 * 366 * kSecondsPerDay;
  for (int64_t day = seconds - seconds_into_day(seconds); day < seconds + kLongestGap;
       day += kSecondsPerDay) {
    for (int64_t minute = is_due_on(day) ? 0 : 24 * 60; minute < 24 * 60; ++minute) {
      if (hours_[minute / 60] && minutes_[minute % 60] && day + minute * 60 > seconds) {
        return day + minute * 60;
      }
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::inline config
