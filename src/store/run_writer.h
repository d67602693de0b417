#pragma once

#include <stop_token>
#include <vector>

#include "store/runs.h"

namespace lockstep::inline store {

// A run while it is being written. One that is destroyed before `finish`, or whose process dies,
// reads as interrupted. Thread-safe.
class RunWriter {
 public:
  // Starts a run. Of `planned` only the scopes and the tables count.
  RunWriter(Store& store, const std::string& origin, const std::vector<StoredResult>& planned);

  // Takes over an interrupted run. Throws RUN_IN_PROGRESS if another process was quicker.
  RunWriter(Store& store, RunRecord interrupted);

  RunWriter(const RunWriter&) = delete;
  RunWriter& operator=(const RunWriter&) = delete;
  ~RunWriter();

  const RunRecord& record() const { return record_; }

  // Keeps a mapping's result and every difference that it lists, or nothing. It replaces what the
  // run had for that mapping. A match or mismatch takes the place of the baselines `superseded`.
  // It ended now, unless its evidence has a time.
  void save(const std::string& scope, const TableResult& table, const std::stop_token& stop,
            const std::vector<int64_t>& superseded = {});

  // Says of saved results that they still held at these times, by mapping.
  void confirm(const std::map<std::string, int64_t>& times);

  void finish();

 private:
  int64_t insert_result(int64_t position, const std::string& scope, const TableResult& table);

  Store& store_;
  RunRecord record_;
};

}  // namespace lockstep::inline store
