#pragma once

#include <bit>
#include <concepts>
#include <cstdint>

namespace lockstep::inline base {

// The readers of MySQL's and ClickHouse's formats copy numbers as they come.
static_assert(std::endian::native == std::endian::little, "Lockstep needs a little-endian machine");

// From this machine's order to big-endian, or back.
template <std::unsigned_integral Number>
constexpr Number big_endian(Number number) {
  if constexpr (sizeof number == 2) {
    return __builtin_bswap16(number);
  } else if constexpr (sizeof number == 4) {
    return __builtin_bswap32(number);
  } else {
    return __builtin_bswap64(number);
  }
}

}  // namespace lockstep::inline base
