#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <set>
#include "rows/difference.h"
#include "rows/snapshots.h"
#include "rows/stream/record_sorter.h"

namespace lockstep::inline rows {

struct FoundRow {
  std::optional<std::string> packed;  // The plan's columns.
  // False if no row was found, but one may be there under a spelling that was not tried.
  bool is_certain = true;
  bool is_duplicated = false;  // Then the row is any one of them.
};

Error duplicate_key_error(const Plan& plan, std::string_view key);

// What to do where a lookup finds no row, but cannot try every spelling of its key.
enum class Doubts { kept, settled_by_scan };

// The rows that one side holds under any number of keys. They are looked up by index where that is
// possible, and all others are found in one scan. Past their share of memory they wait on disk.
class FoundRows {
 public:
  // Calls `wanted` once, which may give its keys in any order, but none twice. Throws
  // DUPLICATE_KEYS, unless the plan reports those.
  FoundRows(Snapshots& snapshots, Side side, const DifferenceSource& wanted,
            Doubts doubts = Doubts::kept);

  // What was found for each wanted key in turn.
  FoundRow next();

 private:
  SpillFile spill_;
  RecordSorter rows_;  // By their keys' ordinals. An empty one stands for an uncertain absence.
  std::optional<RecordSorter::Reader> reader_;
  std::set<uint64_t> duplicated_;
  bool has_more_ = false;
  uint64_t ordinal_ = 0;
};

// The same for a few keys, all in memory.
std::vector<FoundRow> find_rows(Snapshots& snapshots, Side side,
                                std::span<const Difference> wanted);

// Whether the side has any row under each key. It scans the side, once, unless lookups can prove
// that.
std::vector<bool> find_presence(Snapshots& snapshots, Side side,
                                std::span<const Difference> wanted);

}  // namespace lockstep::inline rows
