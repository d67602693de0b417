#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "base/progress.h"
#include "base/stopwatch.h"
#include "store/run_writer.h"

namespace lockstep::inline app {

// Hears what `follow` finds, from one thread at a time.
class FollowListener {
 public:
  virtual ~FollowListener() = default;

  // A difference has opened, or closed if it is `resolved`. Its table's new result comes next.
  virtual void on_difference(const TableResult& /*table*/, const Difference& /*difference*/) {}

  // A result is in the store. `is_news` if it says something else than the one before.
  virtual void on_result(const TableResult& /*table*/, bool /*is_news*/) {}

  // Any thread may read these.
  Progress progress;
  std::atomic<uint64_t> changes_read = 0;
  // Whatever was committed to the tables that are followed by key before this time has been judged.
  std::atomic<SteadyTime> current_to;
};

// The run that `follow` keeps: one result for each mapping, replaced as it changes. Thread-safe.
class Journal {
 public:
  Journal(Store& store, const std::vector<StoredResult>& planned, FollowListener& listener);

  FollowListener& listener() { return listener_; }

  void announce(const TableResult& table, const Difference& difference);

  // The results of other runs that a full comparison which begins now takes into account.
  std::vector<int64_t> baselines_of(const std::string& mapping);

  // The result holds up to `as_of`, or up to the time that was last confirmed.
  void save(const TableResult& table, bool keeps_values, SteadyTime as_of,
            std::vector<int64_t> superseded);

  // The results still hold up to these times. The store hears of that every few seconds.
  void confirm(const std::map<std::string, SteadyTime>& times);

  RunResult finish();

 private:
  struct Entry {
    TableResult table;
    SteadyTime as_of;
    bool is_saved = false;
  };

  void store_times();

  Store& store_;
  FollowListener& listener_;
  RunWriter writer_;
  std::mutex mutex_;
  std::vector<std::string> order_;
  std::map<std::string, Entry> entries_;
  Stopwatch since_stored_;
};

}  // namespace lockstep::inline app
