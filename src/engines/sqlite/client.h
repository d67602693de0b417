#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/handle.h"
#include "source/session.h"
#include "value/value.h"

struct sqlite3;
struct sqlite3_stmt;

namespace lockstep::sqlite {

class Client;

// A prepared statement. It must not outlive its client.
class Statement {
 public:
  // Starts the statement anew with these parameters, which are copied. Tags other than null,
  // integer, float64 and binary are bound as their text.
  Statement& bind(Row parameters);

  // Moves to the next row; false after the last.
  bool step();

  int columns() const;
  std::string column_name(int column) const;
  std::string declared_type(int column) const;

  // Valid until the next step.
  Value value(int column) const;
  std::string text(int column) const;  // Empty for NULL.
  int64_t integer(int column) const;

 private:
  friend class Client;
  static void finalize(sqlite3_stmt* statement);

  Statement(const Client& client, sqlite3_stmt* owned) : client_(&client), statement_(owned) {}

  const Client* client_;
  Handle<sqlite3_stmt, finalize> statement_;
};

// One open database. Statements honour the options' stop token, and wait for a lock as long as the
// stall timeout. For one thread at a time.
class Client {
 public:
  enum class IfMissing { refuse, create };

  Client(const std::string& path, SessionOptions options, Access access,
         IfMissing if_missing = IfMissing::refuse);

  // A new, empty and writable database in memory.
  explicit Client(SessionOptions options);

  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  ~Client() = default;

  // Refuses text that holds more than one statement.
  Statement prepare(const std::string& sql, Row parameters = {}) const;

  // Parses one statement that a user wrote, without any effect.
  void check_syntax(const std::string& sql) const;

  // Runs statements separated by semicolons.
  void execute(const std::string& script) const;

  uint64_t affected_rows() const;
  void set_stop(std::stop_token stop) { options_.stop = std::move(stop); }

  // The failure of the last call.
  Error error() const;

 private:
  static void close(sqlite3* database);
  static int keep_waiting(void* client, int attempts);
  void open(const std::string& name, int flags);

  SessionOptions options_;
  Handle<sqlite3, close> database_;
};

}  // namespace lockstep::sqlite
