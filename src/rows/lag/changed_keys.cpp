#include "rows/lag/changed_keys.h"

#include <map>

#include "rows/row_encoder.h"
#include "value/packing.h"

namespace lockstep::inline rows {

void ChangedKeys::add(Side side, std::string_view raw_key, SteadyTime since, size_t memory) {
  constexpr size_t kNodeBytes = 96;
  since_ = std::min(since, since_.value_or(since));
  if (raw_key.empty() || bytes_ > memory) {
    is_whole_ = true;
    raw_keys_ = {};
    bytes_ = 0;
  } else if (!is_whole_ && raw_keys_[side].emplace(raw_key, since).second) {
    bytes_ += kNodeBytes + raw_key.size();
  }
}

void ChangedKeys::merge(ChangedKeys more, size_t memory) {
  if (empty()) {
    *this = std::move(more);
    return;
  }
  if (more.is_whole_) {
    add_all_rows(*more.since_);
  }
  for (const Side side : kSides) {
    for (const auto& [raw_key, since] : more.raw_keys_[side]) {
      add(side, raw_key, since, memory);
    }
  }
}

// Both logs name most rows, and such a row is offered once, with both of its spellings.
void ChangedKeys::offer(const Plan& plan,
                        const std::function<bool(const Difference&, SteadyTime)>& take) {
  struct Change {
    Both<std::string> raw_keys;
    SteadyTime since = SteadyTime::max();
  };
  std::map<std::string, Change> by_key;
  for (const Side side : kSides) {
    RowEncoder encoder(plan.of(side));
    for (const auto& [raw_key, since] : raw_keys_[side]) {
      encoder.encode(unpack(raw_key));
      Change& change = by_key[std::string(encoder.key())];
      change.raw_keys[side] = raw_key;
      change.since = std::min(change.since, since);
    }
  }
  *this = {};
  for (const auto& [key, change] : by_key) {
    if (take({.key = key, .raw_keys = change.raw_keys}, change.since)) {
      continue;
    }
    for (const Side side : kSides) {
      if (!change.raw_keys[side].empty()) {
        add(side, change.raw_keys[side], change.since, SIZE_MAX);
      }
    }
  }
}

}  // namespace lockstep::inline rows
