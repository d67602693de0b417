#include "source/stray_bytes.h"

namespace lockstep::inline source {

std::string stray_mark(const Column& column) { return "\uFFFD" + column.stray_charset + ':'; }

bool has_stray_bytes(const Column& column, const Value& value) {
  return !column.stray_charset.empty() && value.tag == Tag::text &&
         value.bytes.starts_with(stray_mark(column));
}

std::optional<std::string_view> stray_hex(const Column& column, const Value& value) {
  if (!has_stray_bytes(column, value)) {
    return std::nullopt;
  }
  const std::string_view hex = value.bytes.substr(stray_mark(column).size());
  const bool is_hex =
      hex.size() % 2 == 0 && hex.find_first_not_of("0123456789ABCDEF") == std::string_view::npos;
  return is_hex ? std::optional(hex) : std::nullopt;
}

}  // namespace lockstep::inline source
