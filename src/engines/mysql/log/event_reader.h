#pragma once

#include <cstdint>
#include <ranges>
#include <string_view>

#include "base/error.h"

namespace lockstep::mysql {

// Reads the fields of a binary log's event. Throws PROTOCOL_ERROR past its end.
class EventReader {
 public:
  explicit EventReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const { return rest_; }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) {
      throw make_error("PROTOCOL_ERROR", "an event of the binary log is cut short");
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  // Numbers of up to eight bytes, with the least or the most significant first.
  uint64_t little(size_t size) {
    uint64_t number = 0;
    const std::string_view bytes = take(size);
    for (const char byte : std::views::reverse(bytes)) {
      number = number << 8 | static_cast<unsigned char>(byte);
    }
    return number;
  }

  uint64_t big(size_t size) {
    uint64_t number = 0;
    for (const char byte : take(size)) {
      number = number << 8 | static_cast<unsigned char>(byte);
    }
    return number;
  }

  // The protocol's length-encoded integer.
  uint64_t count() {
    const uint64_t first = little(1);
    return first < 252 ? first : little(first == 252 ? 2 : first == 253 ? 3 : 8);
  }

 private:
  std::string_view rest_;
};

}  // namespace lockstep::mysql
