#pragma once

#include <functional>
#include <map>
#include <optional>

#include "engines/mysql/client.h"

namespace lockstep::mysql {

// The events of a server's binary log, from its present end on.
class BinlogStream {
 public:
  // `body` is without the header and the checksum.
  using Consumer = std::function<void(uint8_t type, std::string_view body)>;

  // `catalog` is an ordinary session with the same server, and must outlive this. Throws
  // LOG_UNAVAILABLE.
  BinlogStream(Client& catalog, const Location& location, const SessionOptions& options);

  // Whether the server's options keep a database's changes out of the log.
  bool leaves_out(const std::string& database) const;

  // Whether the server is a replica that does not log what it applies.
  bool leaves_out_replication() const { return leaves_out_replication_; }

  // Why a commit that has been passed on may not be seen yet. Empty if it always is.
  const std::string& gap() const { return gap_; }

  // Passes on the events that were committed before the call, and returns once they can be seen.
  void catch_up(const Consumer& consume);

 private:
  Client::Record read_end();
  void take_event(std::string_view event, const Consumer& consume);
  void note_transaction(std::string_view body);
  void await_earlier_transactions();
  void await_transactions();

  Client& catalog_;
  SessionOptions options_;
  Client stream_;
  Client::Record start_;
  std::string gap_;
  bool leaves_out_replication_ = false;
  bool has_checksums_ = false;
  uint64_t position_ = 0;
  uint64_t last_end_ = 0;
  std::string early_event_;  // Read while waiting, and beyond the end that was asked for.

  // The GTIDs of this round: for each server, the first and last number of each run.
  std::map<std::string, std::vector<std::pair<uint64_t, uint64_t>>> transactions_;
  bool has_unnamed_transaction_ = false;
};

}  // namespace lockstep::mysql
