#pragma once

#include <memory>
#include <string_view>

#include "base/bytes.h"
#include "rows/difference.h"
#include "rows/stream/record_sorter.h"
#include "rows/workspace.h"

namespace lockstep::inline rows {

// Takes differences in any order and gives back the first `limit` in key order. Past its share of
// memory it keeps them on disk.
class DifferenceList {
 public:
  // One pass over a finished list, which must outlive it.
  class Reader {
   public:
    explicit Reader(const DifferenceList& list) : records_(list.sorter_) {}

    // Null after the last. It lasts until the next call.
    const Difference* next();

   private:
    RecordSorter::Reader records_;
    Difference difference_;
  };

  explicit DifferenceList(const Workspace& workspace);
  DifferenceList(const DifferenceList&) = delete;
  DifferenceList& operator=(const DifferenceList&) = delete;
  ~DifferenceList() { shared_->room_for_results += room_taken_; }

  // False if a difference with this key could not be among the first. Adding it is then harmless,
  // but building it is wasted.
  bool wants(std::string_view key) const { return sorter_.wants(key); }

  void add(const Difference& difference);

  // Ends the adding, and gives up the memory that the run cannot spare.
  void finish();

  void for_each(const DifferenceVisitor& visit) const;

 private:
  std::shared_ptr<RunResources> shared_;
  RecordSorter sorter_;
  Bytes draft_;
  int64_t room_taken_ = 0;
};

// Gives differences back in the order in which they came, without their fields' values. Past its
// share of memory it keeps them on disk.
class DifferenceSpool {
 public:
  // Calls `source` once.
  DifferenceSpool(const DifferenceSource& source, const Workspace& workspace);

  // Thread-safe.
  void for_each(const DifferenceVisitor& visit) const;

 private:
  std::stop_token stop_;
  SpillFile spill_;
  RecordSorter sorter_;
};

}  // namespace lockstep::inline rows
