#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "rows/side.h"

namespace lockstep::inline rows {

// The distinct keys of one partition, with what each side holds under them. It compares whole
// keys, never only their hashes, and copies what it is given.
class KeyTable {
 public:
  struct Entry {
    std::string_view key;
    Both<uint64_t> counts;
    Both<std::string_view> payloads;  // Of the side's first record.
  };

  void clear();
  void add(Side side, std::string_view key, std::string_view payload = {});

  size_t size() const { return records_.size(); }

  // Its views last until the next add or clear.
  Entry operator[](size_t index) const;

 private:
  // Offsets are of length-prefixed strings in the arena.
  struct Record {
    uint64_t hash;
    size_t key;
    Both<size_t> payloads;
    Both<uint64_t> counts;
  };

  std::string_view string_at(size_t offset) const {
    return ByteReader(arena_.view().substr(offset)).sized();
  }
  size_t store(std::string_view bytes);
  void grow();

  Bytes arena_;
  std::vector<Record> records_;
  std::vector<uint32_t> slots_;  // Open addressing: a record's index plus one, or zero.
};

}  // namespace lockstep::inline rows
