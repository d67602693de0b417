#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "sql/connection.h"

namespace lockstep::inline sql {

// A session that may write, with the pins of a reading one, so that the dialect's literals mean the
// same in both. No comparison opens one. A transaction that is open when it ends is rolled back.
class Writer {
 public:
  virtual ~Writer() = default;

  // Runs exactly one statement. Returns the number of rows that it changed, where the engine tells.
  virtual uint64_t execute(const std::string& sql) = 0;

  // The other two are for engines that take repairs. `opening` is a RepairTarget's.
  virtual void begin(std::span<const std::string> opening) {
    for (const std::string& statement : opening) {
      execute(statement);
    }
  }

  // As Connection::read, but it sees what the open transaction has written.
  virtual void read(const Select& /*select*/, const RowHandler& /*handler*/) {
    throw std::logic_error("this engine's writer cannot read");
  }
};

// Its errors name the location.
std::unique_ptr<Writer> open_writer(const Location& location, const SessionOptions& options);

}  // namespace lockstep::inline sql
