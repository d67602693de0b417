#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "rows/stream/spill_file.h"

namespace lockstep::inline rows {

// Takes records of a key and a payload in any order, and gives back the first `limit` in the order
// of their keys' bytes. Past its memory budget it sorts them in runs on disk.
class RecordSorter {
 public:
  class Reader;

  static constexpr uint64_t kAll = std::numeric_limits<uint64_t>::max();

  // The spill file must outlive the sorter.
  RecordSorter(size_t budget, SpillFile& spill, std::stop_token stop, uint64_t limit = kAll)
      : budget_(budget), spill_(spill), stop_(std::move(stop)), limit_(limit) {}
  RecordSorter(const RecordSorter&) = delete;
  RecordSorter& operator=(const RecordSorter&) = delete;
  ~RecordSorter();

  // False if no record whose key starts with these bytes could be among the first.
  bool wants(std::string_view key) const {
    return limit_ > 0 && (!highest_wanted_ || key <= *highest_wanted_);
  }

  void add(std::string_view key, std::string_view payload);

  // Ends the adding. From then on, any number of threads may read.
  void finish();

  // Of a finished sorter: the memory that its records take, and a way to give that up.
  size_t held() const { return records_.capacity() + offsets_.capacity() * sizeof(size_t); }
  void move_to_disk();

 private:
  std::string_view key_at(size_t offset) const;
  std::string_view record_at(size_t offset) const;
  void sort_and_cut();
  void spill();
  void merge_oldest(size_t count);

  size_t budget_;
  SpillFile& spill_;
  std::stop_token stop_;
  uint64_t limit_;
  std::optional<std::string> highest_wanted_;
  Bytes records_;
  std::vector<size_t> offsets_;
  std::deque<SpillFile::Extent> runs_;
  std::string last_spilled_key_;
  size_t longest_key_ = 0;
};

// One pass over a finished sorter. It holds a block and a key of each run, and only one payload.
class RecordSorter::Reader {
 public:
  explicit Reader(const RecordSorter& sorter)
      : Reader(sorter, sorter.runs_.size(), sorter.limit_) {}
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader();

  // Goes to the next record, and at first to the first. False after the last.
  bool advance();

  // These last until the next advance.
  std::string_view key() const { return key_; }
  std::string_view payload() const { return payload_; }

 private:
  friend class RecordSorter;
  class Run;

  Reader(const RecordSorter& sorter, size_t oldest_runs, uint64_t limit);
  bool advance_in_memory();
  bool advance_on_disk();

  const RecordSorter& sorter_;
  uint64_t left_;
  std::span<const size_t> offsets_;
  std::vector<Run> runs_;
  std::vector<Run*> heap_;
  Run* current_ = nullptr;
  Bytes long_payload_;
  std::string_view key_;
  std::string_view payload_;
};

// A key that sorts as the number does.
std::string ordinal_key(uint64_t ordinal);

}  // namespace lockstep::inline rows
