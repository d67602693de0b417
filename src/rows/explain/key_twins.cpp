#include "rows/explain/key_twins.h"

#include "base/unicode.h"
#include "value/hash.h"
#include "value/key.h"
#include "value/packing.h"
#include "value/reading.h"

namespace lockstep::inline rows {
namespace {

constexpr size_t kMostTwins = 20'000;
constexpr size_t kLongestTwinKey = 256;

}  // namespace

void KeyTwins::add(Side side, std::string_view key) {
  const std::string values = key.size() > kLongestTwinKey ? "" : decode_key(key);
  Bytes folded;
  std::string storage;
  bool has_text = false;
  bool has_uuid = false;
  for (Value value : unpack(values)) {
    if (value.tag == Tag::text) {
      const std::optional<Value> uuid = read_uuid(value.bytes, storage);
      value = uuid ? *uuid : Value::of_text(storage = fold_case(value.bytes));
      has_text = true;
      has_uuid = has_uuid || uuid;
    }
    pack(value, folded);
  }
  const uint64_t hash = hash64(folded.view());
  if (!has_text || (is_sample_ && hash > by_folded_key_.rbegin()->first)) {
    return;
  }
  Twins& twins = by_folded_key_[hash];
  twins.has_uuid = has_uuid;
  if (twins.keys[side].empty() || key < twins.keys[side]) {
    twins.keys[side] = key;
  }
  if (by_folded_key_.size() > kMostTwins) {
    by_folded_key_.erase(std::prev(by_folded_key_.end()));
    is_sample_ = true;
  }
}

KeyTwins::Found KeyTwins::find(bool has_uuid) const {
  Found found;
  for (const auto& [hash, twins] : by_folded_key_) {
    if (twins.has_uuid == has_uuid && !twins.keys[source_side].empty() &&
        !twins.keys[target_side].empty() && (found.count++ == 0 || twins.keys < found.keys)) {
      found.keys = twins.keys;
    }
  }
  return found;
}

}  // namespace lockstep::inline rows
