#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <random>
#include <thread>

#include "base/stopwatch.h"
#include "sql/writer.h"
#include "support/following.h"

namespace lockstep::test {

// Writes to the table t (k, v) of a source without pause, and copies each write to a target after
// a random delay. Writes to different keys overtake each other. A few keys are very busy.
class FaultyReplicator {
 public:
  enum class Fault {
    drop,       // One write never arrives.
    corrupt,    // One arrives with another value.
    reorder,    // Two to one key arrive in the wrong order.
    stray,      // The target gets a row of its own.
    lose_busy,  // A busy row is deleted on the target, and its writes then find nothing.
  };

  static constexpr const char* kTable = "CREATE TABLE t (k int PRIMARY KEY, v int);";

  FaultyReplicator(const Database& source, const Database& target, uint32_t seed);

  // Returns the difference that it leaves for good.
  std::string commit(Fault fault);

  // Waits until the faults so far have reached the target.
  void await_faults();

 private:
  void write_at_random();
  void write(int key, const std::string& sql, const std::string& copy);
  void copy_later(int key, const std::string& sql);
  void run(const std::stop_token& stop);

  std::mutex mutex_;
  std::unique_ptr<Writer> source_;
  std::unique_ptr<Writer> target_;
  std::mt19937 random_;
  std::set<int> keys_;
  std::multimap<SteadyTime, std::string> queue_;
  std::map<int, SteadyTime> last_copy_;
  int version_ = 0;
  int spare_key_ = 1000;
  int busy_lost_ = 0;
  std::jthread thread_;
};

}  // namespace lockstep::test
