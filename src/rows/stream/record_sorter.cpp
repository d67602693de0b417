#include "rows/stream/record_sorter.h"

#include <algorithm>

#include "base/byte_order.h"
#include "base/cancellation.h"

namespace lockstep::inline rows {
namespace {

constexpr size_t kSmallestBlock = size_t{1} << 10;
constexpr size_t kLargestBlock = size_t{64} << 10;

// With less, a merge would save little memory and pass over the records many times.
constexpr size_t kLeastMergeMemory = size_t{2} << 20;

// A record is the sizes of its key and its payload, and then the two.
struct Header {
  static constexpr size_t kLongest = 20;

  explicit Header(std::string_view record) {
    ByteReader reader(record);
    key_size = reader.varint();
    payload_size = reader.varint();
    key_start = record.size() - reader.rest().size();
  }

  size_t key_end() const { return key_start + key_size; }
  size_t record_size() const { return key_end() + payload_size; }

  size_t key_start;
  size_t key_size;
  size_t payload_size;
};

void put_record(std::string_view key, std::string_view payload, Bytes& out) {
  out.put_varint(key.size());
  out.put_varint(payload.size());
  out.put(key);
  out.put(payload);
}

// Fills one extent, a block at a time.
class BlockWriter {
 public:
  BlockWriter(SpillFile& spill, uint64_t size)
      : spill_(spill), extent_(spill.reserve(size)), next_(extent_.offset) {}

  void put(std::string_view record) {
    if (block_.size() + record.size() > kLargestBlock) {
      write(block_.view());
      block_.clear();
    }
    if (record.size() > kLargestBlock) {
      write(record);
    } else {
      block_.put(record);
    }
  }

  SpillFile::Extent finish() {
    write(block_.view());
    return extent_;
  }

 private:
  void write(std::string_view bytes) {
    spill_.write(std::exchange(next_, next_ + bytes.size()), bytes);
  }

  SpillFile& spill_;
  SpillFile::Extent extent_;
  uint64_t next_;
  Bytes block_;
};

}  // namespace

class RecordSorter::Reader::Run {
 public:
  Run(const SpillFile& file, SpillFile::Extent extent, size_t block_size)
      : file_(&file), block_size_(block_size), unread_(extent) {}

  bool advance() {
    if (unread_.size == 0) {
      return false;
    }
    load(std::min<uint64_t>(Header::kLongest, unread_.size));
    const Header header(loaded_);
    load(header.key_end());
    key_ = loaded_.substr(header.key_start, header.key_size);
    loaded_payload_ = loaded_.substr(header.key_end(), header.payload_size);
    payload_ = {unread_.offset + header.key_end(), header.payload_size};
    loaded_.remove_prefix(std::min(loaded_.size(), header.record_size()));
    unread_ = {unread_.offset + header.record_size(), unread_.size - header.record_size()};
    return true;
  }

  std::string_view key() const { return key_; }

  // One that reaches past the block is read only now, into `storage`.
  std::string_view payload(Bytes& storage) const {
    if (loaded_payload_.size() == payload_.size) {
      return loaded_payload_;
    }
    file_->read(payload_, storage);
    return storage.view();
  }

  static bool comes_later(const Run* left, const Run* right) { return left->key_ > right->key_; }

 private:
  void load(size_t needed) {
    if (loaded_.size() < needed) {
      file_->read({unread_.offset, std::min<uint64_t>(std::max(needed, block_size_), unread_.size)},
                  block_);
      loaded_ = block_.view();
    }
  }

  const SpillFile* file_;
  size_t block_size_;
  SpillFile::Extent unread_;
  Bytes block_;
  std::string_view loaded_;  // The start of what is unread.
  std::string_view key_;
  std::string_view loaded_payload_;
  SpillFile::Extent payload_{};
};

RecordSorter::~RecordSorter() {
  for (const SpillFile::Extent& run : runs_) {
    spill_.release(run);
  }
}

void RecordSorter::add(std::string_view key, std::string_view payload) {
  if (!wants(key)) {
    return;
  }
  longest_key_ = std::max(longest_key_, key.size());
  offsets_.push_back(records_.size());
  put_record(key, payload, records_);
  if (offsets_.size() / 2 > limit_) {
    sort_and_cut();
  }
  // The buffers grow by doubling.
  if (2 * (records_.size() + offsets_.size() * sizeof(size_t)) > budget_) {
    spill();
  }
}

std::string_view RecordSorter::key_at(size_t offset) const {
  ByteReader reader(records_.view().substr(offset));
  const size_t size = reader.varint();
  reader.varint();
  return reader.take(size);
}

std::string_view RecordSorter::record_at(size_t offset) const {
  const std::string_view rest = records_.view().substr(offset);
  return rest.substr(0, Header(rest).record_size());
}

void RecordSorter::sort_and_cut() {
  const auto key_of = [this](size_t offset) { return key_at(offset); };
  if (!std::ranges::is_sorted(offsets_, {}, key_of)) {
    std::ranges::sort(offsets_, {}, key_of);
  }
  if (offsets_.size() <= limit_) {
    return;
  }
  offsets_.resize(limit_);
  highest_wanted_ = key_at(offsets_.back());
  Bytes kept;
  for (size_t& offset : offsets_) {
    const std::string_view record = record_at(offset);
    offset = kept.size();
    kept.put(record);
  }
  records_ = std::move(kept);
}

// Records that come in order make one run, however many times they fill the memory.
void RecordSorter::spill() {
  sort_and_cut();
  if (offsets_.empty()) {
    return;
  }
  BlockWriter writer(spill_, records_.size());
  for (const size_t offset : offsets_) {
    writer.put(record_at(offset));
  }
  const SpillFile::Extent run = writer.finish();
  if (!runs_.empty() && runs_.back().offset + runs_.back().size == run.offset &&
      last_spilled_key_ <= key_at(offsets_.front())) {
    runs_.back().size += run.size;
  } else {
    runs_.push_back(run);
  }
  last_spilled_key_ = key_at(offsets_.back());
  offsets_.clear();
  records_.clear();
}

void RecordSorter::finish() {
  if (runs_.empty()) {
    sort_and_cut();
  } else {
    move_to_disk();
  }
}

void RecordSorter::move_to_disk() {
  spill();
  records_ = {};
  offsets_.shrink_to_fit();
  last_spilled_key_ = std::string();
  const size_t most_runs =
      std::max<size_t>(std::max(budget_, kLeastMergeMemory) / (kSmallestBlock + longest_key_), 2);
  while (runs_.size() > most_runs) {
    merge_oldest(std::min(most_runs, runs_.size() - most_runs + 1));
  }
}

void RecordSorter::merge_oldest(size_t count) {
  uint64_t size = 0;
  for (size_t i = 0; i < count; ++i) {
    size += runs_[i].size;
  }
  BlockWriter writer(spill_, size);
  Bytes record;
  for (Reader reader(*this, count, kAll); reader.advance();) {
    throw_if_cancelled(stop_);
    record.clear();
    put_record(reader.key(), reader.payload(), record);
    writer.put(record.view());
  }
  runs_.push_back(writer.finish());
  for (size_t i = 0; i < count; ++i) {
    spill_.release(runs_.front());
    runs_.pop_front();
  }
}

RecordSorter::Reader::Reader(const RecordSorter& sorter, size_t oldest_runs, uint64_t limit)
    : sorter_(sorter), left_(limit), offsets_(sorter.offsets_) {
  runs_.reserve(oldest_runs);
  for (size_t i = 0; i < oldest_runs; ++i) {
    const size_t block = std::clamp(sorter.budget_ / oldest_runs, kSmallestBlock, kLargestBlock);
    if (Run& run = runs_.emplace_back(sorter.spill_, sorter.runs_[i], block); run.advance()) {
      heap_.push_back(&run);
    }
  }
  std::ranges::make_heap(heap_, Run::comes_later);
}

RecordSorter::Reader::~Reader() = default;

bool RecordSorter::Reader::advance() {
  if (left_ == 0) {
    return false;
  }
  --left_;
  return runs_.empty() ? advance_in_memory() : advance_on_disk();
}

bool RecordSorter::Reader::advance_in_memory() {
  if (offsets_.empty()) {
    return false;
  }
  const std::string_view record = sorter_.record_at(offsets_.front());
  const Header header(record);
  key_ = record.substr(header.key_start, header.key_size);
  payload_ = record.substr(header.key_end());
  offsets_ = offsets_.subspan(1);
  return true;
}

bool RecordSorter::Reader::advance_on_disk() {
  if (current_ != nullptr && current_->advance()) {
    heap_.push_back(current_);
    std::ranges::push_heap(heap_, Run::comes_later);
  }
  if (heap_.empty()) {
    return false;
  }
  std::ranges::pop_heap(heap_, Run::comes_later);
  current_ = heap_.back();
  heap_.pop_back();
  key_ = current_->key();
  payload_ = current_->payload(long_payload_);
  return true;
}

std::string ordinal_key(uint64_t ordinal) {
  const uint64_t sortable = big_endian(ordinal);
  return {reinterpret_cast<const char*>(&sortable), sizeof sortable};
}

}  // namespace lockstep::inline rows
