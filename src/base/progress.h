#pragma once

#include <atomic>
#include <cstdint>

namespace lockstep::inline base {

// How far a run is. Workers add to it and anyone may read it.
struct Progress {
  std::atomic<uint64_t> rows_read = 0;      // Over both sides and every pass.
  std::atomic<uint64_t> rows_expected = 0;  // From the engines' statistics, so only a guess.
  std::atomic<uint64_t> tables_done = 0;
  std::atomic<uint64_t> tables_total = 0;
};

}  // namespace lockstep::inline base
