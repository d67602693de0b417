#pragma once

#include <functional>

#include "base/stopwatch.h"
#include "engines/postgres/client.h"

namespace lockstep::postgres {

// A temporary replication slot, and the stream of lines from it. The server drops the slot when the
// connection ends, and ends the connection after a minute without an answer.
class Slot {
 public:
  // `catalog` is an ordinary connection to the same database, and must outlive this.
  Slot(Client& catalog, Location location, const SessionOptions& options);

  // Passes on the lines of at least all transactions that had committed before the call. Throws
  // LOG_LOST rather than hold more of the server's log than max_wal_size.
  void catch_up(const std::function<void(std::string_view line)>& consume);

 private:
  void create();
  uint64_t check_and_find_end();
  void report_position(bool wants_answer);
  void take_message(std::string_view message, const std::function<void(std::string_view)>& consume);

  Client& catalog_;
  SessionOptions options_;
  std::string name_;
  Client stream_;
  uint64_t position_ = 0;  // All commits before it have been passed on.
  int idle_answers_ = 0;   // In a row, with no line and no progress.
};

}  // namespace lockstep::postgres
