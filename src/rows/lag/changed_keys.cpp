#include "rows/lag/changed_keys.h"

#include <map>

#include "rows/row_encoder.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

size_t bytes_to_hold(std::string_view raw_key) {
  constexpr size_t kNode = 80;
  return kNode + raw_key.size();
}

}  // namespace

void ChangedKeys::add(Side side, std::string_view raw_key, size_t memory) {
  if (raw_key.empty() || bytes_ > memory) {
    is_whole_ = true;
    raw_keys_ = {};
    bytes_ = 0;
  } else if (!is_whole_ && raw_keys_[side].emplace(raw_key).second) {
    bytes_ += bytes_to_hold(raw_key);
  }
}

void ChangedKeys::merge(ChangedKeys more, size_t memory) {
  if (empty()) {
    *this = std::move(more);
    return;
  }
  if (more.is_whole_) {
    add(source_side, "", memory);
  }
  for (const Side side : kSides) {
    for (const std::string& raw_key : more.raw_keys_[side]) {
      add(side, raw_key, memory);
    }
  }
}

// Both logs name most rows, and such a row is offered once, with both of its spellings.
void ChangedKeys::offer(const Plan& plan, const std::function<bool(const Difference&)>& take) {
  std::map<std::string, Both<std::string>> spellings;
  for (const Side side : kSides) {
    RowEncoder encoder(plan.of(side));
    for (const std::string& raw_key : std::exchange(raw_keys_[side], {})) {
      encoder.encode(unpack(raw_key));
      spellings[std::string(encoder.key())][side] = raw_key;
    }
  }
  bytes_ = 0;
  for (const auto& [key, raw_keys] : spellings) {
    if (take({.key = key, .raw_keys = raw_keys})) {
      continue;
    }
    for (const Side side : kSides) {
      if (!raw_keys[side].empty()) {
        add(side, raw_keys[side], SIZE_MAX);
      }
    }
  }
}

}  // namespace lockstep::inline rows
