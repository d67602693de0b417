#include "rows/explain/diagnosis.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "value/packing.h"
#include "value/reading.h"
#include "value/temporal.h"

namespace lockstep::inline rows {
namespace {

constexpr int64_t kZoneStep = 15 * 60;
constexpr int64_t kWidestZoneGap = 26 * 3600;
// Rewriting a text takes several times its size in memory.
constexpr size_t kLongestRewritten = size_t{1} << 20;
constexpr char32_t kReplacementCharacter = 0xFFFD;

// What a column that takes no NULL holds in its place, as in ClickHouse.
bool is_default(const Value& value) {
  if (value.tag == Tag::uuid || value.tag == Tag::binary) {
    return trim_end(value.bytes, '\0').empty();
  }
  return value.bytes.empty()
             ? value.integer == 0 && value.picoseconds == 0 && value.real == 0
             : value.tag == Tag::json && (value.bytes == "[]" || value.bytes == "{}");
}

Diagnosis diagnose_null(const Value& present, bool target_is_null) {
  if ((present.tag == Tag::text || present.tag == Tag::binary) && present.bytes.empty()) {
    return {Symptom::null_against_empty};
  }
  if (present.tag == Tag::text && present.bytes == kZeroDate) {
    return {Symptom::null_against_zero_date};
  }
  if (target_is_null) {
    return {Symptom::null_in_target};
  }
  return {is_default(present) ? Symptom::null_as_default : Symptom::unexplained};
}

int fraction_digits(const Value& time) {
  int digits = 12;
  for (int64_t rest = time.picoseconds; digits > 0 && rest % 10 == 0; rest /= 10) {
    --digits;
  }
  return digits;
}

bool are_opposite(const Decimal& left, const Decimal& right) {
  return left.negative != right.negative && compare_magnitudes(left, right) == 0;
}

// A count that has lost the rest of the second, or kept more of it, is still that time.
Diagnosis diagnose_epoch(const Value& time, const Value& other) {
  const std::optional<Decimal> seconds = to_decimal(time);
  std::optional<Decimal> count =
      other.tag == Tag::text ? Decimal::parse(other.bytes) : to_decimal(other);
  for (int digits = 0;
       seconds && count && is_moderate(*count) && !count->digits.empty() && digits <= 9;
       digits += 3) {
    if (const Decimal gap = subtract(*count, *seconds); gap.digits.empty() || gap.point <= 0) {
      return {Symptom::epoch_number, digits};
    }
    count->point -= 3;
  }
  return {};
}

// A few of a float's last bits, as when a sum is taken in another order.
bool is_float_noise(const PlannedColumn& column, const Both<std::optional<Decimal>>& numbers) {
  const auto has = [&](Kind kind) {
    return std::ranges::any_of(column.columns,
                               [&](const Column* each) { return each->type.kind == kind; });
  };
  const int64_t sound_digits = has(Kind::float32) ? 6 : 13;
  const Decimal gap = subtract(*numbers[source_side], *numbers[target_side]);
  return (has(Kind::float32) || has(Kind::float64)) && !numbers[source_side]->digits.empty() &&
         gap.point <= numbers[source_side]->point - sound_digits &&
         std::max(std::ssize(trim_end(numbers[source_side]->digits, '0')),
                  std::ssize(trim_end(numbers[target_side]->digits, '0'))) >
             sound_digits + (has(Kind::float32) ? 0 : 1);
}

Diagnosis diagnose_time(const PlannedColumn& column, const Both<Value>& values) {
  const Value& source = values[source_side];
  const Value& target = values[target_side];
  if (source.tag == Tag::time && are_opposite(*to_decimal(source), *to_decimal(target))) {
    return {Symptom::opposite_sign};
  }
  if (source.picoseconds == target.picoseconds) {
    const int64_t shift = target.integer - source.integer;
    return source.is_moment() && shift % kZoneStep == 0 && std::abs(shift) <= kWidestZoneGap
               ? Diagnosis{Symptom::time_shift, shift}
               : Diagnosis{Symptom::odd_time_shift, 0, shift};
  }
  const Side coarse = fraction_digits(source) < fraction_digits(target) ? source_side : target_side;
  const int digits = column.columns[coarse]->type.scale.value_or(fraction_digits(values[coarse]));
  for (const bool round : {false, true}) {
    if (identical(with_precision(values[opposite(coarse)], digits, round), values[coarse])) {
      return {round ? Symptom::rounded_time : Symptom::lost_precision, 0, digits};
    }
  }
  return {};
}

Diagnosis diagnose_number(const PlannedColumn& column, const Both<Value>& values) {
  Both<std::optional<Decimal>> numbers{to_decimal(values[source_side]),
                                       to_decimal(values[target_side])};
  if (!numbers[source_side] || !numbers[target_side]) {
    return {};
  }
  const auto as_float = [&](Side side) {
    return read_number(to_text(values[side]), Kind::float32);
  };
  if (column.forms[source_side].narrow_doubles &&
      identical(*as_float(source_side), *as_float(target_side))) {
    return {Symptom::narrowed_float};
  }
  if (column.columns[source_side]->type.kind == Kind::float32 &&
      !column.columns[target_side]->type.scale &&
      identical(*read_number(fmt::format("{:.6g}", as_float(source_side)->real), Kind::float32),
                *as_float(target_side))) {
    return {Symptom::float_as_text};
  }
  const Side coarse =
      numbers[source_side]->scale() < numbers[target_side]->scale() ? source_side : target_side;
  const ColumnType& type = column.columns[coarse]->type;
  const bool is_declared = type.scale || (type.kind == Kind::integer && !type.dynamic);
  if (!is_declared && is_float_noise(column, numbers)) {
    return {Symptom::float_noise};
  }
  if (are_opposite(*numbers[source_side], *numbers[target_side])) {
    return {Symptom::opposite_sign};
  }
  const int64_t scale = type.scale ? *type.scale : std::max<int64_t>(numbers[coarse]->scale(), 0);
  Decimal fine = *numbers[opposite(coarse)];
  fine.round(static_cast<int>(scale));
  if (subtract(fine, *numbers[coarse]).digits.empty()) {
    return {Symptom::rounding, is_declared ? 0 : 1, scale};
  }
  return {is_float_noise(column, numbers) ? Symptom::float_noise : Symptom::unexplained};
}

using CharacterMap = char32_t (*)(char32_t);

// Takes the next code point off `text` that `map` does not turn to zero. Zero if none is left.
char32_t take_mapped(std::string_view& text, CharacterMap map) {
  while (!text.empty()) {
    const CodePoint character = first_code_point(text);
    text.remove_prefix(character.size);
    if (const char32_t kept = map(character.valid ? character.value : kReplacementCharacter)) {
      return kept;
    }
  }
  return 0;
}

size_t count_mapped(std::string_view text, CharacterMap map) {
  size_t count = 0;
  while (take_mapped(text, map) != 0) {
    ++count;
  }
  return count;
}

// How many bytes of whole characters the two start with.
size_t common_prefix(std::string_view left, std::string_view right) {
  const auto is_inside = [](std::string_view text, size_t at) {
    return at < text.size() && (text[at] & 0xC0) == 0x80;
  };
  size_t size = std::ranges::mismatch(left, right).in1 - left.begin();
  while (size > 0 && (is_inside(left, size) || is_inside(right, size))) {
    --size;
  }
  return size;
}

bool equal_under(CharacterMap map, std::string_view left, std::string_view right) {
  const size_t common = common_prefix(left, right);
  left.remove_prefix(common);
  right.remove_prefix(common);
  while (!left.empty() || !right.empty()) {
    if (take_mapped(left, map) != take_mapped(right, map)) {
      return false;
    }
  }
  return true;
}

char32_t unless_blank(char32_t c) { return c == ' ' || is_invisible(c) ? 0 : c; }
char32_t if_plain(char32_t c) { return c < 0x80 && c != '?' ? c : 0; }

// The controls are what Windows-1252's dashes and quotes become when they are read as Latin-1.
char32_t if_stand_in(char32_t c) {
  return c == '?' || c == kReplacementCharacter || (c >= 0x80 && c < 0xA0) ? c : 0;
}

// Whether `broken` is `sound` with its other characters replaced, or read as a one-byte encoding.
bool is_garbled(std::string_view sound, std::string_view broken) {
  const auto first = std::ranges::find_if(sound, [](char c) { return (c & 0x80) != 0; });
  if (first == sound.end() || !equal_under(if_plain, sound, broken)) {
    return false;
  }
  std::string misread(sound.begin(), first);
  append_utf8(static_cast<unsigned char>(*first), misread);
  return count_mapped(broken, if_stand_in) > count_mapped(sound, if_stand_in) ||
         (broken.size() > sound.size() && broken.starts_with(misread));
}

Diagnosis diagnose_text(std::string_view source, std::string_view target) {
  if (trim(source) == trim(target)) {
    return {Symptom::edge_whitespace};
  }
  constexpr std::string_view kNul{"\0", 1};
  if (replace_all(source, kNul, "") == replace_all(target, kNul, "")) {
    return {Symptom::dropped_nul};
  }
  if (!target.empty() && source.starts_with(target)) {
    return {Symptom::truncation, static_cast<int64_t>(count_code_points(target))};
  }
  if (std::max(source.size(), target.size()) <= kLongestRewritten) {
    if (compose_accents(source) == compose_accents(target)) {
      return {Symptom::normalization};
    }
    if (fold_case(source) == fold_case(target)) {
      return {Symptom::letter_case};
    }
  }
  if (is_garbled(source, target) || is_garbled(target, source)) {
    return {Symptom::broken_encoding};
  }
  if (equal_under(unless_blank, source, target)) {
    return {Symptom::inner_whitespace};
  }
  return {};
}

}  // namespace

Diagnosis diagnose(const PlannedColumn& column, const Both<Value>& values) {
  const Value& source = values[source_side];
  const Value& target = values[target_side];
  if (source.is_null() || target.is_null()) {
    return diagnose_null(source.is_null() ? target : source, target.is_null());
  }
  if (source.is_number() && target.is_number()) {
    return diagnose_number(column, values);
  }
  if (source.is_moment() != target.is_moment()) {
    return source.is_moment() ? diagnose_epoch(source, target) : diagnose_epoch(target, source);
  }
  if (source.tag != target.tag) {
    return {};
  }
  if (source.tag >= Tag::date && !source.is_endless() && !target.is_endless()) {
    return diagnose_time(column, values);
  }
  return source.tag == Tag::text ? diagnose_text(source.bytes, target.bytes) : Diagnosis{};
}

}  // namespace lockstep::inline rows
