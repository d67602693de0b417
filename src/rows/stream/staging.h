#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "rows/stream/spill_file.h"

namespace lockstep::inline rows {

// Records of a key and a payload, in hash partitions. Past its memory budget it writes each buffer
// that fills to the spill file. For one thread at a time.
class Staging {
 public:
  using RecordHandler = std::function<void(std::string_view key, std::string_view payload)>;

  // A record's partition is `bits` bits of its route, from bit `first_bit` up.
  struct Layout {
    int first_bit = 0;
    int bits = 9;
  };

  Staging(size_t budget, SpillFile& spill, Layout layout);

  Layout layout() const { return layout_; }
  size_t partitions() const { return partitions_.size(); }
  size_t partition_of(uint64_t route) const {
    return route >> layout_.first_bit & (partitions_.size() - 1);
  }

  [[gnu::always_inline]] void add(size_t partition, std::string_view key,
                                  std::string_view payload) {
    constexpr size_t kLongestPrefixes = 20;
    Partition& target = partitions_[partition];
    const size_t needed = key.size() + payload.size() + kLongestPrefixes;
    if (target.open.size() + needed > target.open.capacity()) [[unlikely]] {
      make_room(target, needed);
    }
    target.open.put_sized(key);
    target.open.put_sized(payload);
    // With hundreds of partitions, the processor cannot guess which memory is written next.
    __builtin_prefetch(target.open.data() + target.open.size() + 32, 1);
    if (needed > chunk_size_) [[unlikely]] {
      seal(target);
    }
  }

  // Takes over the records of another staging with the same layout and spill file.
  void absorb(Staging& other);

  uint64_t bytes_in(size_t partition) const;

  // The views last for the call.
  void for_each(size_t partition, const RecordHandler& handler) const;

 private:
  struct Partition {
    Bytes open;
    std::vector<Bytes> kept;
    std::vector<SpillFile::Extent> spilled;
    uint64_t sealed_bytes = 0;
  };

  void make_room(Partition& partition, size_t needed);
  void seal(Partition& partition);

  SpillFile* spill_;
  Layout layout_;
  std::vector<Partition> partitions_;
  size_t chunk_size_;
  size_t room_for_kept_;
};

}  // namespace lockstep::inline rows
