#include "engines/odbc/wide.h"

#include <algorithm>

#include "base/error.h"
#include "base/utf8.h"

namespace lockstep::odbc {
namespace {

constexpr char32_t kHighHalf = 0xD800;
constexpr char32_t kLowHalf = 0xDC00;
constexpr char32_t kHalfMask = 0xFC00;
constexpr char32_t kFirstPaired = 0x10000;
constexpr int kBitsPerHalf = 10;

}  // namespace

std::vector<Unit> widen(std::string_view text) {
  std::vector<Unit> units;
  while (!text.empty()) {
    const CodePoint character = first_code_point(text);
    if (!character.valid) {
      throw make_error("INVALID_TEXT", "a name, key or query is not UTF-8, so ODBC cannot send it");
    }
    if (character.value < kFirstPaired) {
      units.push_back(character.value);
    } else {
      units.push_back(kHighHalf + ((character.value - kFirstPaired) >> kBitsPerHalf));
      units.push_back(kLowHalf + character.value % (1U << kBitsPerHalf));
    }
    text.remove_prefix(character.size);
  }
  units.push_back(0);
  return units;
}

void narrow(std::span<const Unit> units, std::string& out) {
  const size_t ascii =
      std::ranges::find_if(units, [](Unit unit) { return unit >= 0x80; }) - units.begin();
  out.resize(ascii);
  std::copy_n(units.begin(), ascii, out.begin());
  for (size_t i = ascii; i < units.size(); ++i) {
    char32_t value = units[i];
    if ((value & kHalfMask) == kHighHalf && i + 1 < units.size() &&
        (units[i + 1] & kHalfMask) == kLowHalf) {
      value = kFirstPaired + ((value - kHighHalf) << kBitsPerHalf) + (units[++i] - kLowHalf);
    }
    append_utf8(value, out);
  }
}

}  // namespace lockstep::odbc
