#include "value/duration.h"

#include <fmt/format.h>
#include <algorithm>
#include <array>
#include "base/text.h"
#include "value/fixed_point.h"
#include "value/temporal.h"

namespace lockstep::inline value {
namespace {

__extension__ using Picoseconds = __int128;

constexpr Picoseconds kSecond = kPicosecondsPerSecond;
constexpr Picoseconds kDay = kSecondsPerDay * kSecond;

// Far beyond any engine's range, and small enough that sums cannot overflow.
constexpr int64_t kLongestDuration = int64_t{1} << 60;
constexpr size_t kLongestDurationText = 200;

struct Unit {
  std::string_view word;
  char iso_letter;  // In lower case after the T.
  int months;
  Picoseconds time;
};

constexpr std::array kUnits{
    Unit{"year", 'Y', 12, 0},
    Unit{"quarter", 0, 3, 0},
    Unit{"month", 'M', 1, 0},
    Unit{"mon", 0, 1, 0},
    Unit{"week", 'W', 0, 7 * kDay},
    Unit{"day", 'D', 0, kDay},
    Unit{"hour", 'h', 0, 3600 * kSecond},
    Unit{"minute", 'm', 0, 60 * kSecond},
    Unit{"min", 0, 0, 60 * kSecond},
    Unit{"second", 's', 0, kSecond},
    Unit{"sec", 0, 0, kSecond},
    Unit{"millisecond", 0, 0, 1'000'000'000},
    Unit{"microsecond", 0, 0, 1'000'000},
    Unit{"nanosecond", 0, 0, 1'000},
};

// Each function adds its text, or is false if that is not of its form.
class DurationSum {
 public:
  bool add_words(std::string_view text) {
    std::vector<std::string> words = split(replace_all(text, ", ", " "), ' ');
    if (words.size() % 2 == 1 && !add_clock(words.back())) {
      return false;
    }
    for (size_t i = 0; i + 1 < words.size(); i += 2) {
      std::string_view word = words[i + 1];
      word.remove_suffix(word.ends_with('s') ? 1 : 0);
      if (!add(words[i], std::ranges::find(kUnits, word, &Unit::word))) {
        return false;
      }
    }
    return true;
  }

  bool add_iso(std::string_view text) {
    if (!text.starts_with('P') || !is_letter(text.back()) || text.size() < 3 ||
        text.back() == 'T') {
      return false;
    }
    bool is_time = false;
    for (text.remove_prefix(1); !text.empty();) {
      const auto size = static_cast<size_t>(std::ranges::find_if(text, is_letter) - text.begin());
      const char letter = is_time ? to_lower(text.substr(size, 1))[0] : text[size];
      if (size == 0 && letter == 'T') {
        is_time = true;
      } else if (text[size] > 'Z' ||
                 !add(text.substr(0, size), std::ranges::find(kUnits, letter, &Unit::iso_letter))) {
        return false;
      }
      text.remove_prefix(size + 1);
    }
    return true;
  }

  // Days and a clock, or years and months.
  bool add_sql(std::string_view text) {
    const size_t gap = text.find_first_of(" -");
    if (gap == 0 || gap == std::string_view::npos || gap + 1 == text.size() || !is_digit(text[0]) ||
        !is_digit(text[gap + 1])) {
      return false;
    }
    const auto [first, second] = std::pair(text.substr(0, gap), text.substr(gap + 1));
    return text[gap] == ' '
               ? add_words(fmt::format("{} day {}", first, second)) && !contains(second, " ")
               : add_words(fmt::format("{} year {} month", first, second));
  }

  void negate() {
    months_ = -months_;
    time_ = -time_;
  }

  std::optional<Duration> result() const {
    const Picoseconds fraction = (time_ % kSecond + kSecond) % kSecond;
    const Picoseconds seconds = (time_ - fraction) / kSecond;
    if (std::max({seconds, -seconds, months_, -months_}) > kLongestDuration) {
      return std::nullopt;
    }
    return Duration{static_cast<int64_t>(months_),
                    {.tag = Tag::time,
                     .integer = static_cast<int64_t>(seconds),
                     .picoseconds = static_cast<int64_t>(fraction)}};
  }

 private:
  bool add_clock(std::string_view text) {
    const size_t colon = text.find(':');
    const std::optional<Value> minutes =
        colon == std::string_view::npos ||
                text.find_first_not_of("0123456789:.", colon) < text.size()
            ? std::nullopt
            : read_time(fmt::format("0{}", text.substr(colon)));
    if (!minutes || contains(text.substr(0, colon), ".") ||
        !add(text.substr(0, colon), std::ranges::find(kUnits, "hour", &Unit::word))) {
      return false;
    }
    time_ += (minutes->integer * kSecond + minutes->picoseconds) * (text[0] == '-' ? -1 : 1);
    return true;
  }

  // Only a fraction that gives whole picoseconds is read.
  bool add(std::string_view number, const Unit* unit) {
    const int sign = number.starts_with('-') ? -1 : 1;
    number.remove_prefix(sign < 0 || number.starts_with('+') ? 1 : 0);
    const size_t point = std::min(number.find('.'), number.size());
    const std::optional<int64_t> whole = parse_integer(number.substr(0, point));
    if (unit == kUnits.end() || !whole || !is_digit(number[0])) {
      return false;
    }
    Picoseconds time = *whole * unit->time;
    Picoseconds step = unit->time;
    for (const char digit : number.substr(std::min(point + 1, number.size()))) {
      if (!is_digit(digit) || step == 0 || step % 10 != 0) {
        return false;
      }
      step /= 10;
      time += (digit - '0') * step;
    }
    months_ += Picoseconds{sign} * *whole * unit->months;
    time_ += sign * time;
    return true;
  }

  Picoseconds months_ = 0;
  Picoseconds time_ = 0;
};

}  // namespace

Duration Duration::of(int64_t months, int64_t days, int64_t nanoseconds) {
  Duration duration{months, from_ticks(Tag::time, nanoseconds, 9)};
  duration.time.integer += days * kSecondsPerDay;
  return duration;
}

Value Duration::to_value(std::string& storage) const {
  if (months == 0) {
    return time;
  }
  storage = fmt::format("{} months {}", months, format_time(time));
  return Value::of_text(storage);
}

std::optional<Duration> read_duration(std::string_view text) {
  if (text.empty() || text.size() > kLongestDurationText) {
    return std::nullopt;
  }
  if (DurationSum words; words.add_words(text)) {
    return words.result();
  }
  // In the other forms, one sign holds for all parts.
  const bool is_negative = text.starts_with('-');
  text.remove_prefix(is_negative || text.starts_with('+') ? 1 : 0);
  DurationSum sum;
  if (!(text.starts_with('P') ? sum.add_iso(text) : sum.add_sql(text))) {
    return std::nullopt;
  }
  if (is_negative) {
    sum.negate();
  }
  return sum.result();
}

}  // namespace lockstep::inline value
