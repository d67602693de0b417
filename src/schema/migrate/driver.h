#pragma once

#include <memory>
#include <string>
#include <vector>

#include "schema/states/declaration.h"
#include "source/location.h"
#include "source/session.h"

namespace lockstep::schema::migrate {

inline constexpr std::string_view kHistoryTable = "lockstep_migrations";

// What a statement means to the runner.
enum class Role {
  transactional,
  solitary,          // It commits by itself, or cannot run in a transaction.
  setting,           // It changes only the session, and so is run again on resuming.
  solitary_setting,  // The same, and it has no effect in a transaction.
  boundary,          // BEGIN or COMMIT. The runner sends its own.
  refused,           // ROLLBACK, or a switch of databases.
};

// One connection. For one thread at a time.
class Session {
 public:
  using Rows = std::vector<std::vector<std::string>>;

  virtual ~Session() = default;

  virtual void execute(const std::string& sql) = 0;
  virtual Rows query(const std::string& sql) = 0;
  virtual std::string quote_text(std::string_view text) const = 0;

  // A transaction that is not committed ends with the session.
  virtual void begin() { execute("BEGIN"); }
  virtual void commit_with(const std::string& last_statement) {
    execute(last_statement);
    execute("COMMIT");
  }

  // As SQL that no setting of a migration can lead astray.
  virtual std::string history_table() const = 0;
  virtual bool has_history() = 0;
  virtual void create_history() = 0;

  // Takes the database's migration lock for the life of the session; false if another has it.
  virtual bool try_lock() = 0;

  // Only for a lock that can outlive its holder.
  virtual void break_lock() {}
  virtual std::string lock_advice() const { return ""; }
};

// All that is particular to running migrations on one engine.
class Driver {
 public:
  virtual ~Driver() = default;

  // Views of the file's text, without their ends.
  virtual std::vector<std::string_view> split(const SqlFile& file) const = 0;
  virtual Role role_of(std::string_view sql) const = 0;

  // The statement as a file holds it, up to its line break.
  virtual std::string terminated(const std::string& sql) const { return sql + ";\n"; }

  virtual bool has_transactional_ddl() const = 0;

  // Null for a read-only session with a database that the first migration will create.
  virtual std::unique_ptr<Session> connect(const Location& location, const SessionOptions& options,
                                           Access access) const = 0;
};

// The history table's columns and key, in standard SQL.
inline constexpr std::string_view kHistoryColumns =
    "id BIGINT NOT NULL PRIMARY KEY, format INTEGER NOT NULL, number BIGINT NOT NULL, "
    "file VARCHAR(255) NOT NULL, checksum VARCHAR(64) NOT NULL, direction VARCHAR(8) NOT NULL, "
    "status VARCHAR(16) NOT NULL, statements INTEGER NOT NULL, "
    "statements_checksum VARCHAR(64) NOT NULL, recorded_at VARCHAR(32) NOT NULL";

}  // namespace lockstep::schema::migrate
