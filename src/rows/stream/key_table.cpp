#include "rows/stream/key_table.h"

#include <algorithm>

#include "value/hash.h"

namespace lockstep::inline rows {

void KeyTable::clear() {
  arena_.clear();
  records_.clear();
  std::ranges::fill(slots_, 0);
}

void KeyTable::add(Side side, std::string_view key, std::string_view payload) {
  if (records_.size() * 3 >= slots_.size()) {
    grow();
  }
  // The keys of a partition share the low bits of their hash.
  const uint64_t hash = __builtin_bswap64(hash64(key));
  const size_t mask = slots_.size() - 1;
  size_t slot = hash & mask;
  for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
    const Record& other = records_[slots_[slot] - 1];
    if (other.hash == hash && string_at(other.key) == key) {
      break;
    }
  }
  if (slots_[slot] == 0) {
    records_.push_back({.hash = hash, .key = store(key)});
    slots_[slot] = static_cast<uint32_t>(records_.size());
  }
  Record& record = records_[slots_[slot] - 1];
  if (record.counts[side]++ == 0) {
    record.payloads[side] = store(payload);
  }
}

KeyTable::Entry KeyTable::operator[](size_t index) const {
  const Record& record = records_[index];
  Entry entry{.key = string_at(record.key), .counts = record.counts};
  for (const Side side : kSides) {
    if (record.counts[side] > 0) {
      entry.payloads[side] = string_at(record.payloads[side]);
    }
  }
  return entry;
}

size_t KeyTable::store(std::string_view bytes) {
  const size_t offset = arena_.size();
  arena_.put_sized(bytes);
  return offset;
}

void KeyTable::grow() {
  slots_.assign(std::max<size_t>(slots_.size() * 2, 16), 0);
  const size_t mask = slots_.size() - 1;
  for (size_t i = 0; i < records_.size(); ++i) {
    size_t slot = records_[i].hash & mask;
    while (slots_[slot] != 0) {
      slot = (slot + 1) & mask;
    }
    slots_[slot] = static_cast<uint32_t>(i + 1);
  }
}

}  // namespace lockstep::inline rows
