#include "value/address.h"

#include <arpa/inet.h>
#include <array>
#include "base/text.h"

namespace lockstep::inline value {
namespace {

constexpr std::string_view kMappedStart{"\0\0\0\0\0\0\0\0\0\0\xFF\xFF", 12};

}  // namespace

std::optional<IpAddress> IpAddress::parse(std::string_view text) {
  const size_t slash = text.find('/');
  const std::string host(text.substr(0, slash));
  const bool is_v6 = contains(host, ":");
  IpAddress address{std::string(is_v6 ? sizeof(in6_addr) : sizeof(in_addr), '\0')};
  const int64_t bits = std::ssize(address.bytes) * 8;
  const int64_t prefix =
      slash == std::string_view::npos ? bits : parse_integer(text.substr(slash + 1)).value_or(-1);
  if (prefix < 0 || prefix > bits || host.find('\0') != std::string::npos ||
      inet_pton(is_v6 ? AF_INET6 : AF_INET, host.c_str(), address.bytes.data()) != 1) {
    return std::nullopt;
  }
  address.prefix = prefix == bits ? std::nullopt : std::optional(static_cast<int>(prefix));
  return address;
}

std::optional<IpAddress> IpAddress::of_bytes(std::string_view bytes) {
  return bytes.size() == sizeof(in_addr) || bytes.size() == sizeof(in6_addr)
             ? std::optional(IpAddress{std::string(bytes)})
             : std::nullopt;
}

IpAddress IpAddress::unmapped() const {
  return !prefix && bytes.starts_with(kMappedStart) ? IpAddress{bytes.substr(kMappedStart.size())}
                                                    : *this;
}

IpAddress IpAddress::mapped() const {
  return !prefix && bytes.size() == sizeof(in_addr) ? IpAddress{std::string(kMappedStart) + bytes}
                                                    : *this;
}

std::string IpAddress::text() const {
  std::array<char, INET6_ADDRSTRLEN> host{};
  inet_ntop(bytes.size() == sizeof(in_addr) ? AF_INET : AF_INET6, bytes.data(), host.data(),
            host.size());
  return host.data() + (prefix ? '/' + std::to_string(*prefix) : "");
}

std::optional<std::string> read_mac_address(std::string_view text) {
  std::string digits = to_lower(text);
  std::erase_if(digits, [](char c) { return c == ':' || c == '-' || c == '.'; });
  if ((digits.size() != 12 && digits.size() != 16) || !from_hex(digits)) {
    return std::nullopt;
  }
  for (size_t at = 2; at < digits.size(); at += 3) {
    digits.insert(at, 1, ':');
  }
  return digits;
}

}  // namespace lockstep::inline value
