#pragma once

#include <functional>
#include <string_view>

#include "rows/snapshots.h"
#include "rows/stream/staging.h"

namespace lockstep::inline rows {

// Finds one side's rows for any number of keys in a single scan. Keys and rows are joined in
// partitions, which go to disk past their share of memory.
class KeySift {
 public:
  struct Match {
    uint64_t ordinal;
    std::string_view key;
    std::string_view packed_row;  // The first of them.
    uint64_t rows;
  };

  KeySift(Snapshots& snapshots, Side side);

  // No key may come twice.
  void add(uint64_t ordinal, std::string_view key);

  // Visits the keys that have a row, in no order.
  void run(const std::function<void(const Match&)>& visit);

 private:
  Staging stage_likely_rows();

  Snapshots& snapshots_;
  Side side_;
  size_t memory_;
  SpillFile spill_;
  Staging keys_;
  uint64_t count_ = 0;
  Bytes payload_;
};

}  // namespace lockstep::inline rows
