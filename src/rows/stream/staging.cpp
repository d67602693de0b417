#include "rows/stream/staging.h"

#include <algorithm>

namespace lockstep::inline rows {
namespace {

// A small table should not pay for full chunks in all its partitions.
constexpr size_t kFirstChunkSize = 256;
constexpr size_t kLargestChunkSize = size_t{32} << 10;

void for_each_record(std::string_view chunk, const Staging::RecordHandler& handler) {
  for (ByteReader reader(chunk); !reader.done();) {
    const std::string_view key = reader.sized();
    handler(key, reader.sized());
  }
}

}  // namespace

Staging::Staging(size_t budget, SpillFile& spill, Layout layout)
    : spill_(&spill),
      layout_(layout),
      partitions_(size_t{1} << layout.bits),
      chunk_size_(std::clamp(budget / partitions_.size() / 2, kFirstChunkSize, kLargestChunkSize)),
      room_for_kept_(budget - std::min(budget, chunk_size_ * partitions_.size())) {}

void Staging::make_room(Partition& partition, size_t needed) {
  const bool full = partition.open.size() + needed > chunk_size_;
  if (full) {
    seal(partition);
  }
  const size_t grown =
      full ? chunk_size_ : std::max(partition.open.capacity() * 8, kFirstChunkSize);
  partition.open.reserve(std::max(std::min(grown, chunk_size_), partition.open.size() + needed));
}

void Staging::seal(Partition& partition) {
  if (partition.open.size() == 0) {
    return;
  }
  partition.sealed_bytes += partition.open.size();
  if (partition.open.capacity() <= room_for_kept_) {
    room_for_kept_ -= partition.open.capacity();
    partition.kept.push_back(std::exchange(partition.open, {}));
    return;
  }
  partition.spilled.push_back(spill_->append(partition.open.view()));
  partition.open.clear();
  if (partition.open.capacity() > chunk_size_) {
    partition.open = {};
  }
}

void Staging::absorb(Staging& other) {
  for (size_t i = 0; i < partitions_.size(); ++i) {
    Partition taken = std::exchange(other.partitions_[i], {});
    Partition& own = partitions_[i];
    own.sealed_bytes += taken.sealed_bytes + taken.open.size();
    own.kept.push_back(std::move(taken.open));
    std::ranges::move(taken.kept, std::back_inserter(own.kept));
    own.spilled.insert(own.spilled.end(), taken.spilled.begin(), taken.spilled.end());
  }
}

uint64_t Staging::bytes_in(size_t partition) const {
  return partitions_[partition].sealed_bytes + partitions_[partition].open.size();
}

void Staging::for_each(size_t partition, const RecordHandler& handler) const {
  const Partition& source = partitions_[partition];
  for (const Bytes& chunk : source.kept) {
    for_each_record(chunk.view(), handler);
  }
  Bytes loaded;
  for (const SpillFile::Extent& extent : source.spilled) {
    spill_->read(extent, loaded);
    for_each_record(loaded.view(), handler);
  }
  for_each_record(source.open.view(), handler);
}

}  // namespace lockstep::inline rows
