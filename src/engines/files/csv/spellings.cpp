#include "engines/files/csv/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "value/decimal.h"
#include "value/temporal.h"

namespace lockstep::csv {
namespace {

constexpr size_t kLongestSpelling = 200;
constexpr size_t kNone = std::string_view::npos;

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};

// The digits of `whole`, if it has no separators or one kind of them between groups of three.
std::optional<std::string> ungroup(std::string_view whole, std::string_view punctuation) {
  for (const std::string_view separator :
       std::array<std::string_view, 6>{punctuation, " ", "'", "\u00A0", "\u202F", "\u2019"}) {
    if (!contains(whole, separator)) {
      continue;
    }
    const std::vector<std::string> groups = split(replace_all(whole, separator, "\n"), '\n');
    const bool regular = groups.size() > 1 && !groups[0].empty() && groups[0].size() <= 3 &&
                         groups[0][0] != '0' &&
                         std::all_of(groups.begin() + 1, groups.end(),
                                     [](const std::string& group) { return group.size() == 3; });
    return regular ? std::optional(join(groups, "")) : std::nullopt;
  }
  return std::string(whole);
}

// Ledgers write -5 as (5) or 5-.
std::string with_leading_sign(const std::string& text) {
  if (text.starts_with('(') && text.ends_with(')')) {
    return '-' + text.substr(1, text.size() - 2);
  }
  return text.ends_with('-') ? '-' + text.substr(0, text.size() - 1) : text;
}

std::optional<std::string> read_with(std::string_view text, DecimalMark mark) {
  const bool comma = mark == DecimalMark::comma;
  const std::string_view sign =
      text.substr(0, text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  text.remove_prefix(sign.size());
  const size_t at = text.find(comma ? ',' : '.');
  const std::optional<std::string> whole = ungroup(text.substr(0, at), comma ? "." : ",");
  if (!whole) {
    return std::nullopt;
  }
  std::string number = std::string(sign) + *whole;
  if (at != kNone) {
    number.append(".").append(text.substr(at + 1));
  }
  return Decimal::parse(number) ? std::optional(number) : std::nullopt;
}

// Cuts the leading digits, or else letters, and the punctuation after them.
std::string_view take_part(std::string_view& text, std::string_view punctuation) {
  const bool digits = !text.empty() && is_digit(text.front());
  const auto* const end = std::ranges::find_if_not(text, [&](char c) {
    return digits ? is_digit(c) : std::isalpha(static_cast<unsigned char>(c)) != 0;
  });
  const std::string_view part(text.begin(), end);
  text.remove_prefix(std::min(text.find_first_not_of(punctuation, part.size()), text.size()));
  return part;
}

int month_named(std::string_view word) {
  const std::string lower = to_lower(word);
  const auto* const found = std::ranges::find_if(kMonths, [&](std::string_view month) {
    return lower.size() >= 3 && month.starts_with(lower);
  });
  return found == kMonths.end() ? 0 : static_cast<int>(found - kMonths.begin()) + 1;
}

int small_number(std::string_view digits) {
  return digits.size() <= 2 ? static_cast<int>(parse_integer(digits).value_or(0)) : 0;
}

// The days that the three parts may name: none, one, or two.
std::vector<CivilDate> readings(const std::array<std::string_view, 3>& parts,
                                std::optional<DateOrder> order) {
  const bool year_first = parts[0].size() == 4 && is_digit(parts[0][0]);
  const int64_t year = parse_integer(parts[year_first ? 0 : 2]).value_or(0);
  std::vector<CivilDate> dates;
  const auto consider = [&](std::string_view month, std::string_view day, bool may_be_number) {
    const CivilDate date{
        year, may_be_number ? month_named(month) + small_number(month) : month_named(month),
        small_number(day)};
    if (is_valid(date) && std::ranges::find(dates, date) == dates.end()) {
      dates.push_back(date);
    }
  };
  if (year_first) {
    consider(parts[1], parts[2], true);
  } else if (parts[2].size() == 4 || parts[2].size() == 2) {
    consider(parts[0], parts[1], order != DateOrder::day_first);
    consider(parts[1], parts[0], order != DateOrder::month_first);
  }
  return dates;
}

}  // namespace

Respelled respell_number(std::string_view text, std::optional<DecimalMark> mark, std::string& out) {
  if (text.size() > kLongestSpelling) {
    return Respelled::no;
  }
  const std::string plain = with_leading_sign(replace_all(text, "\u2212", "-"));
  if (!mark && contains(plain, ",") && read_with(plain, DecimalMark::comma)) {
    return Respelled::ambiguous;
  }
  std::optional<std::string> number = read_with(plain, mark.value_or(DecimalMark::point));
  if (!number) {
    return Respelled::no;
  }
  out = std::move(*number);
  return Respelled::yes;
}

Respelled respell_time(std::string_view text, std::string& out) {
  const std::string half = to_lower(text.substr(text.size() - std::min<size_t>(text.size(), 2)));
  const size_t colon = text.find(':');
  const int hour = small_number(text.substr(0, colon));
  if ((half != "am" && half != "pm") || colon == kNone || hour < 1 || hour > 12) {
    return Respelled::no;
  }
  out = fmt::format("{:02}{}", hour % 12 + (half == "pm" ? 12 : 0),
                    trim(text.substr(colon, text.size() - colon - 2)));
  return read_time(out) ? Respelled::yes : Respelled::no;
}

Respelled respell_moment(std::string_view text, std::optional<DateOrder> order, std::string& out) {
  constexpr std::string_view kBetweenParts = "/-. ,";
  if (text.size() > kLongestSpelling) {
    return Respelled::no;
  }
  const std::array parts{take_part(text, kBetweenParts), take_part(text, kBetweenParts),
                         take_part(text, "T ,")};
  const std::vector<CivilDate> dates = readings(parts, order);
  if (dates.empty()) {
    return Respelled::no;
  }
  if (dates[0].year < 100 && parts[2].size() == 2) {
    return Respelled::short_year;
  }
  std::string time;
  if (respell_time(text, time) == Respelled::no) {
    time = text;
  }
  out = fmt::format("{:04}-{:02}-{:02}{}{}", dates[0].year, dates[0].month, dates[0].day,
                    time.empty() ? "" : " ", time);
  if (!read_moment(out)) {
    return Respelled::no;
  }
  return dates.size() == 1 ? Respelled::yes : Respelled::ambiguous;
}

}  // namespace lockstep::csv
