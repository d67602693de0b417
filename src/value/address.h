#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace lockstep::inline value {

// An IPv4 or IPv6 address, perhaps of a network.
struct IpAddress {
  std::string bytes;          // Four or sixteen.
  std::optional<int> prefix;  // Unset where all bits count.

  static std::optional<IpAddress> parse(std::string_view text);
  static std::optional<IpAddress> of_bytes(std::string_view bytes);

  // Between 192.0.2.1 and ::ffff:192.0.2.1. Any other address, and any network, stays as it is.
  IpAddress unmapped() const;
  IpAddress mapped() const;

  std::string text() const;
};

// In lower case and with colons, from hex digits that colons, hyphens, points or nothing separate.
std::optional<std::string> read_mac_address(std::string_view text);

}  // namespace lockstep::inline value
