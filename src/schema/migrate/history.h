#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "schema/migrate/migration.h"

namespace lockstep::schema::migrate {

// A row of the history table. Rows are only ever added, and a migration's last one counts.
struct Event {
  enum class Status {
    done,
    baseline,  // Taken as applied, and never run.
    accepted,  // Applied, and edited since with the user's consent.
    stopped,   // After `statements`.
    running,   // The statement after `statements` was sent, and may have taken effect.
  };

  int64_t number = 0;
  std::string file;
  std::string checksum;
  Direction direction = Direction::up;
  Status status = Status::done;
  size_t statements = 0;
  std::string statements_checksum;
  std::string recorded_at;
  int64_t id = 0;           // Of a row that was read.
  int64_t applied_as = 0;   // The id of the row that began to apply the migration.
  bool is_adopted = false;  // Recorded by --baseline, and neither run nor reverted since.
};

class History {
 public:
  // Reads the table, if there is one. `session` may be null, and must outlive the history.
  explicit History(Session* session);

  // The last event of each migration.
  const std::vector<Event>& latest() const { return latest_; }

  // The id of the last event that ran a numbered migration.
  int64_t last_change() const { return last_change_; }

  // Events wait for the next flush, so that one write ends a statement and starts the next.
  void note(Event event);
  void flush();

  // The statement that records `event` in another session's transaction. Flush before that begins.
  std::string insert(const Event& event);

 private:
  void take_in(Event event);
  std::string values(const Event& event);

  Session* session_;
  bool exists_ = false;
  int64_t last_id_ = 0;
  int64_t last_change_ = 0;
  std::vector<Event> latest_;
  std::vector<Event> unwritten_;
};

// Where one migration stands on one database.
struct Standing {
  enum class State {
    pending,
    applied,
    edited,        // Applied, and its file has changed since.
    missing,       // Applied, wholly or in part, and its file is gone.
    out_of_order,  // Pending, behind one of a higher number that is applied.
    partly_applied,
    partly_reverted,
  };

  int64_t number = 0;
  std::string file;
  State state = State::pending;
  std::optional<Event> event;
  const Migration* migration =
      nullptr;  // Null if it is missing. It lasts only as long as the list.
};

std::string_view to_string(Standing::State state);

// Of every migration that the folder or the history knows, in the folder's order. A repeatable one
// is pending once it has changed, or after a numbered one has run.
std::vector<Standing> standings(const std::vector<Migration>& migrations, const History& history);

}  // namespace lockstep::schema::migrate
