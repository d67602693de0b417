#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace lockstep::clickhouse {

inline Error not_rows() {
  return make_error("PROTOCOL_ERROR", "the answer holds bytes that are no row");
}

// Reads the bytes of an answer. Past the end it gives zeros and remembers that it did, so that
// decoding need not check each step.
class Cursor {
 public:
  explicit Cursor(std::string_view bytes) : rest_(bytes) {}

  size_t left() const { return rest_.size(); }
  bool ran_out() const { return ran_out_; }

  std::string_view take(uint64_t count) {
    static constexpr std::array<char, 32> kZeros{};
    if (count > rest_.size()) [[unlikely]] {
      ran_out_ = true;
      rest_ = {};
      return {kZeros.data(), std::min<size_t>(count, kZeros.size())};
    }
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  uint8_t byte() { return static_cast<uint8_t>(take(1)[0]); }

  uint64_t varint() {
    uint64_t number = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const uint8_t next = byte();
      number |= uint64_t{next & 0x7FU} << shift;
      if (next < 0x80) {
        return number;
      }
    }
    throw not_rows();
  }

  std::string_view sized() { return take(varint()); }

 private:
  std::string_view rest_;
  bool ran_out_ = false;
};

}  // namespace lockstep::clickhouse
