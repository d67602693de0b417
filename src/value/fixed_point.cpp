#include "value/fixed_point.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <functional>
#include <vector>
#include "base/error.h"

namespace lockstep::inline value {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::array<int64_t, 10> kPowersOfTen{
    1, 10, 100, 1'000, 10'000, 100'000, 1'000'000, 10'000'000, 100'000'000, 1'000'000'000};

constexpr int kMostShortDigits = 19;

template <typename T>
T load(std::string_view bytes) {
  T number;
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

bool has_top_bit(std::string_view bytes) { return static_cast<uint8_t>(bytes.back()) >= 0x80; }

bool fits_64_bits(std::string_view bytes, bool is_signed) {
  if (bytes.size() < sizeof(int64_t)) {
    return true;
  }
  const bool negative = has_top_bit(bytes.substr(0, sizeof(int64_t)));
  return (is_signed || !negative) &&
         bytes.find_first_not_of(negative ? '\xff' : '\0', sizeof(int64_t)) == std::string::npos;
}

void write_wide(std::string_view bytes, bool negative, std::string& out) {
  std::vector<uint32_t> limbs(bytes.size() / sizeof(uint32_t) + 1, negative ? ~0U : 0U);
  std::memcpy(limbs.data(), bytes.data(), bytes.size());
  bool carry = true;
  for (size_t i = 0; negative && i < limbs.size(); ++i) {
    limbs[i] = ~limbs[i] + (carry ? 1 : 0);
    carry = carry && limbs[i] == 0;
  }
  out.clear();
  while (std::ranges::any_of(limbs, std::identity())) {
    uint64_t remainder = 0;
    for (size_t i = limbs.size(); i-- > 0;) {
      const uint64_t part = remainder << 32 | limbs[i];
      limbs[i] = static_cast<uint32_t>(part / kPowersOfTen.back());
      remainder = part % kPowersOfTen.back();
    }
    for (int digit = 0; digit < 9; ++digit, remainder /= 10) {
      out += static_cast<char>('0' + remainder % 10);
    }
  }
  out.resize(out.find_last_not_of('0') + 1);
  out += negative ? "-" : "";
  std::ranges::reverse(out);
}

void place_point(size_t scale, std::string& number) {
  const size_t sign = number.starts_with('-') ? 1 : 0;
  if (const size_t digits = number.size() - sign; digits <= scale) {
    number.insert(sign, scale + 1 - digits, '0');
  }
  number.insert(number.size() - scale, 1, '.');
}

// The usual decimal, written from its last digit to its first in one go.
Value short_decimal(int64_t number, int scale, std::string& storage) {
  storage.resize(kMostShortDigits + 4);
  char* const end = storage.data() + storage.size();
  char* first = end;
  uint64_t rest = number < 0 ? 0 - static_cast<uint64_t>(number) : number;
  for (int place = 0; rest > 0 || place <= scale; ++place, rest /= 10) {
    if (place == scale) {
      *--first = '.';
    }
    *--first = static_cast<char>('0' + rest % 10);
  }
  if (number < 0) {
    *--first = '-';
  }
  return Value::of_bytes(Tag::decimal, {first, end});
}

}  // namespace

int64_t small_integer(std::string_view bytes, bool is_signed) {
  switch (bytes.size()) {
    case 1:
      return is_signed ? int64_t{load<int8_t>(bytes)} : load<uint8_t>(bytes);
    case 2:
      return is_signed ? int64_t{load<int16_t>(bytes)} : load<uint16_t>(bytes);
    case 4:
      return is_signed ? int64_t{load<int32_t>(bytes)} : load<uint32_t>(bytes);
    default:
      return load<int64_t>(bytes);
  }
}

Value exact_number(std::string_view bytes, bool is_signed, int scale, std::string& storage) {
  if (!fits_64_bits(bytes, is_signed)) {
    write_wide(bytes, is_signed && has_top_bit(bytes), storage);
  } else if (const int64_t number = small_integer(bytes, is_signed); scale == 0) {
    return Value::of_integer(number);
  } else if (scale > 0 && scale <= kMostShortDigits) {
    return short_decimal(number, scale, storage);
  } else {
    std::array<char, 24> text{};
    storage.assign(text.data(), std::to_chars(text.begin(), text.end(), number).ptr);
  }
  if (scale > 0) {
    place_point(static_cast<size_t>(scale), storage);
  } else if (scale < 0) {
    storage += 'e' + std::to_string(-int64_t{scale});
  }
  return Value::of_bytes(Tag::decimal, storage);
}

Value from_ticks(Tag tag, int64_t ticks, int scale) {
  // Nearer to the ends of 64 bits, a time could not be negated or moved to another zone.
  constexpr int64_t kMostSeconds = int64_t{1} << 62;
  if (scale == 0 && (ticks > kMostSeconds || ticks < -kMostSeconds)) {
    throw make_error("PROTOCOL_ERROR", "a time of {} seconds is out of range", ticks);
  }
  const int64_t per_second = kPowersOfTen[static_cast<size_t>(scale)];
  const int64_t borrow = ticks % per_second < 0 ? 1 : 0;
  return {.tag = tag,
          .integer = ticks / per_second - borrow,
          .picoseconds =
              (ticks % per_second + borrow * per_second) * (kPicosecondsPerSecond / per_second)};
}

}  // namespace lockstep::inline value
