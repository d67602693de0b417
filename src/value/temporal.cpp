#include "value/temporal.h"

#include <fmt/format.h>

#include <chrono>

#include "base/text.h"

namespace lockstep::inline value {
namespace {

// std::chrono's years end at 32767 and PostgreSQL's do not, so whole cycles of the calendar are
// counted apart.
constexpr int64_t kYearsPerCycle = 400;
constexpr int64_t kDaysPerCycle = 146097;

std::chrono::year_month_day within_cycle(const CivilDate& date) {
  return std::chrono::year(static_cast<int>(date.year % kYearsPerCycle)) / date.month / date.day;
}

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }

  bool skip(char expected) {
    const bool found = rest_.starts_with(expected);
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  template <typename Integer>
  bool number(size_t fewest, size_t most, Integer& out) {
    size_t count = 0;
    for (out = 0; count < most && count < rest_.size() && is_digit(rest_[count]); ++count) {
      out = out * 10 + (rest_[count] - '0');
    }
    rest_.remove_prefix(count);
    return count >= fewest;
  }

  // HH:MM[:SS[.fraction]], into the value's seconds and picoseconds.
  bool clock(size_t most_hour_digits, Value& out) {
    int64_t hours = 0;
    int64_t minutes = 0;
    int64_t seconds = 0;
    if (!number(1, most_hour_digits, hours) || !skip(':') || !number(2, 2, minutes) ||
        (skip(':') && (!number(2, 2, seconds) || (skip('.') && !fraction(out.picoseconds))))) {
      return false;
    }
    out.integer = (hours * 60 + minutes) * 60 + seconds;
    return minutes < 60 && seconds < 60;
  }

 private:
  bool fraction(int64_t& picoseconds) {
    const size_t before = rest_.size();
    const bool found = number(1, 12, picoseconds);
    for (size_t digits = before - rest_.size(); digits < 12; ++digits) {
      picoseconds *= 10;
    }
    return found;
  }

  std::string_view rest_;
};

Value negated(Value time) {
  const bool has_fraction = time.picoseconds != 0;
  time.integer = -time.integer - (has_fraction ? 1 : 0);
  time.picoseconds = has_fraction ? kPicosecondsPerSecond - time.picoseconds : 0;
  return time;
}

std::string format_clock(int64_t seconds, int64_t picoseconds) {
  std::string text =
      fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
  if (picoseconds != 0) {
    text += trim_end(fmt::format(".{:012}", picoseconds), '0');
  }
  return text;
}

std::optional<Value> read_time_on(int64_t midnight, Scanner& scanner) {
  Value moment{.tag = Tag::timestamp};
  if (!(scanner.skip(' ') || scanner.skip('T')) || !scanner.clock(2, moment) ||
      moment.integer > kSecondsPerDay) {
    return std::nullopt;
  }
  moment.integer += midnight;
  if (!scanner.rest().empty()) {
    scanner.skip(' ');
    const auto offset = read_offset(scanner.rest());
    if (!offset) {
      return std::nullopt;
    }
    moment.tag = Tag::instant;
    moment.integer -= *offset;
  }
  return moment;
}

}  // namespace

bool is_valid(const CivilDate& date) { return within_cycle(date).ok(); }

int64_t midnight_of(const CivilDate& date) {
  const int64_t days = std::chrono::sys_days(within_cycle(date)).time_since_epoch().count();
  return (days + date.year / kYearsPerCycle * kDaysPerCycle) * kSecondsPerDay;
}

CivilDate date_of(int64_t seconds) {
  const int64_t days = (seconds - seconds_into_day(seconds)) / kSecondsPerDay;
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(days % kDaysPerCycle))};
  return {static_cast<int>(date.year()) + days / kDaysPerCycle * kYearsPerCycle,
          static_cast<int>(static_cast<unsigned>(date.month())),
          static_cast<int>(static_cast<unsigned>(date.day()))};
}

int64_t seconds_into_day(int64_t seconds) {
  return (seconds % kSecondsPerDay + kSecondsPerDay) % kSecondsPerDay;
}

std::optional<int64_t> read_offset(std::string_view text) {
  if (text == "Z" || text == "z" || text == "UTC") {
    return 0;
  }
  Scanner scanner(text);
  const bool west = scanner.skip('-');
  int64_t offset = 0;
  if ((!west && !scanner.skip('+')) || !scanner.number(2, 2, offset) || offset > 23) {
    return std::nullopt;
  }
  for (int part = 0; part < 2; ++part) {
    int64_t sixtieths = 0;
    const bool present = scanner.skip(':') || !scanner.rest().empty();
    if (present && (!scanner.number(2, 2, sixtieths) || sixtieths > 59)) {
      return std::nullopt;
    }
    offset = offset * 60 + sixtieths;
  }
  return scanner.rest().empty() ? std::optional(west ? -offset : offset) : std::nullopt;
}

std::optional<Value> read_moment(std::string_view text) {
  if (text == "infinity" || text == "-infinity") {
    return Value{.tag = Tag::instant, .integer = text == "infinity" ? kEndOfTime : kStartOfTime};
  }
  const bool before_christ = text.ends_with(" BC");
  Scanner scanner(text.substr(0, text.size() - (before_christ ? 3 : 0)));
  CivilDate date{};
  if (!scanner.number(4, 7, date.year) || !scanner.skip('-') || !scanner.number(2, 2, date.month) ||
      !scanner.skip('-') || !scanner.number(2, 2, date.day) || date.year == 0) {
    return std::nullopt;
  }
  date.year = before_christ ? 1 - date.year : date.year;
  if (!is_valid(date)) {
    return std::nullopt;
  }
  return scanner.rest().empty() ? Value{.tag = Tag::date, .integer = midnight_of(date)}
                                : read_time_on(midnight_of(date), scanner);
}

std::optional<Value> read_time(std::string_view text) {
  Scanner scanner(text);
  const bool negative = scanner.skip('-');
  Value time{.tag = Tag::time};
  if (!scanner.clock(9, time)) {
    return std::nullopt;
  }
  if (scanner.rest().empty()) {
    return negative ? negated(time) : time;
  }
  const auto offset = read_offset(scanner.rest());
  if (negative || !offset) {
    return std::nullopt;
  }
  // 24:00 stays apart from 00:00.
  time.integer =
      seconds_into_day(time.integer - *offset) + time.integer / kSecondsPerDay * kSecondsPerDay;
  return time;
}

std::string format_moment(const Value& value) {
  if (value.is_endless()) {
    return value.integer > 0 ? "infinity" : "-infinity";
  }
  const CivilDate date = date_of(value.integer);
  std::string text = fmt::format("{:04}-{:02}-{:02}", date.year > 0 ? date.year : 1 - date.year,
                                 date.month, date.day);
  if (value.tag != Tag::date) {
    const std::string clock = format_clock(seconds_into_day(value.integer), value.picoseconds);
    text += value.tag == Tag::instant ? 'T' + clock + 'Z' : ' ' + clock;
  }
  return date.year > 0 ? text : text + " BC";
}

std::string format_time(const Value& value) {
  const Value magnitude = value.integer < 0 ? negated(value) : value;
  return (value.integer < 0 ? "-" : "") + format_clock(magnitude.integer, magnitude.picoseconds);
}

Value with_precision(Value value, int digits, bool round) {
  if (value.tag == Tag::time && value.integer < 0) {
    return negated(with_precision(negated(value), digits, round));
  }
  int64_t unit = kPicosecondsPerSecond;
  for (int digit = 0; digit < digits && unit > 1; ++digit) {
    unit /= 10;
  }
  value.picoseconds = (value.picoseconds + (round ? unit / 2 : 0)) / unit * unit;
  if (value.picoseconds == kPicosecondsPerSecond) {
    value.picoseconds = 0;
    ++value.integer;
  }
  return value;
}

}  // namespace lockstep::inline value
