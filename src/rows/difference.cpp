#include "rows/difference.h"

#include "base/text.h"
#include "value/key.h"
#include "value/packing.h"

namespace lockstep::inline rows {

std::string_view to_string(DifferenceKind kind) {
  constexpr std::array kNames{"missing_in_target", "missing_in_source", "changed", "duplicate_key"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string Difference::shown_key(Side side) const {
  std::string canonical = decode_key(key);
  const std::string& raw_key = raw_keys[raw_keys[side].empty() ? opposite(side) : side];
  if (raw_key.empty() || raw_key == canonical) {
    return canonical;
  }
  std::vector<Value> shown = unpack(canonical);
  const std::vector<Value> raw = unpack(raw_key);
  for (size_t i = 0; i < shown.size() && i < raw.size(); ++i) {
    if (shown[i].tag == Tag::text && raw[i].tag == Tag::text) {
      shown[i] = raw[i];
    }
  }
  return pack(shown);
}

}  // namespace lockstep::inline rows
