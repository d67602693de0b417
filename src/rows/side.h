#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace lockstep::inline rows {

// Unscoped, so that it indexes a Both.
enum Side : size_t { source_side = 0, target_side = 1 };

template <typename T>
using Both = std::array<T, 2>;

inline constexpr Both<Side> kSides{source_side, target_side};

constexpr Side opposite(Side side) { return side == source_side ? target_side : source_side; }
constexpr std::string_view to_string(Side side) {
  return side == source_side ? "source" : "target";
}

}  // namespace lockstep::inline rows
