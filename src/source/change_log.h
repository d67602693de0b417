#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "source/location.h"
#include "source/session.h"
#include "source/table.h"

namespace lockstep::inline source {

struct LoggedTable {
  TableName name;
  std::vector<Column> key;  // As the table's source described them. Empty if there is none.
};

// What a log tells of one table's changes.
struct LogCoverage {
  enum class Kind {
    keys,   // Which rows changed.
    table,  // Only that some did.
    none,
  };

  Kind kind = Kind::keys;
  std::string reason;  // For a kind other than `keys`, with the remedy if there is one.
  std::string gap;     // What it may miss. Empty if nothing.

  bool operator==(const LogCoverage&) const = default;
};

// The changes that a database commits to some tables, from the moment that this is made. It leaves
// nothing on the server when its connections end. For one thread at a time; after any exception its
// place is lost.
class ChangeLog {
 public:
  // `raw_key` is packed, as reading the row would give it. It is empty for a change that may have
  // touched any row, such as TRUNCATE or a new definition. An update gives its old and its new key.
  using Handler = std::function<void(size_t table, std::string_view raw_key)>;

  virtual ~ChangeLog() = default;

  // One for each table. If it stops being true, `catch_up` throws.
  virtual const std::vector<LogCoverage>& coverage() const = 0;

  // Passes on at least all that was committed before the call, and returns once a new snapshot
  // would see all that it passed on. Call it every few seconds, or the server hangs up.
  virtual void catch_up(const Handler& handler) = 0;
};

// Throws LOG_UNAVAILABLE with the setting or the privilege that is missing.
std::unique_ptr<ChangeLog> open_change_log(const Location& location, SessionOptions options,
                                           std::vector<LoggedTable> tables);

// A commit is in the log before others can see it: for a moment, or until a synchronous replica has
// answered. Throws LOG_LOST after the stall timeout.
void await_commits(const SessionOptions& options, const std::function<bool()>& are_visible);

Error coverage_changed_error();

}  // namespace lockstep::inline source
