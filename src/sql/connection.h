#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include <memory>
#include "source/table.h"
#include "sql/dialect.h"
#include "value/value.h"

namespace lockstep {

class Connection;
class Pushdown;
struct RepairTarget;

// Gets each row of a read. The row and its bytes are valid only during the call.
using RowHandler = std::function<void(Row)>;

// A share of one table's rows, which can be read while the other shares are.
struct ScanPart {
  std::string condition;
  // Another session in the same snapshot. Null for the first part, which the session that made the
  // split reads itself.
  std::unique_ptr<Connection> connection;
};

// A read-only session with one database, for one thread at a time. After any exception, discard it.
class Connection {
 public:
  virtual ~Connection() = default;

  virtual const Dialect& dialect() const = 0;

  // Equal for two connections only if equal table names mean the same rows.
  virtual std::string identity() = 0;

  // Whether beginning a snapshot may have to wait until another connection ends its own.
  virtual bool is_pooled() const { return false; }

  // The tables and views of `schema`, or of the whole database if it is empty.
  virtual Catalog catalog(const std::string& schema) = 0;

  // Starts a read-only snapshot and describes the relation as that snapshot sees it, with every
  // column that it has, or refuses. The user's query and filter must already be checked.
  virtual Table begin_snapshot(const Relation& relation) = 0;

  // Passes on every row, or throws: a read that returns is complete. An exception from `handler`
  // cancels the statement.
  virtual void read(const Select& select, const RowHandler& handler) = 0;

  // In a snapshot: `count` parts that have each row once between them, or none if that cannot be.
  virtual std::vector<ScanPart> split(const Table& /*table*/, size_t /*count*/) { return {}; }

  // Throws if the reads since begin_snapshot may have missed rows.
  virtual void end_snapshot() = 0;

  // Has the engine parse exactly one statement without running it. Throws if it cannot.
  virtual void check_syntax(const std::string& sql) = 0;

  // In a snapshot: what would go wrong with the first writes to this table after a cut-over.
  virtual std::vector<Notice> cutover_notices(const Table& /*table*/) { return {}; }

  // In a snapshot. Throws REPAIR_UNSUPPORTED for an engine that Lockstep writes no repairs for.
  virtual RepairTarget repair_target(const Table& table);

  // How the engine hashes its own rows, or null if it cannot.
  virtual const Pushdown* pushdown() const { return nullptr; }

  // Like read, for a statement that the engine may well refuse, and may work on for long before it
  // answers. After an error of the class `config` the connection and its snapshot stay usable.
  virtual void read_summary(const Select& select, const RowHandler& handler) {
    read(select, handler);
  }

  // Replaces the stop token of the session's options.
  virtual void set_stop(std::stop_token stop) = 0;
};

// Begins the snapshot, once the user's query and filter are known to be no more than that: text
// that parses both bare and in parentheses cannot close a parenthesis or start another statement.
Table open_table(Connection& connection, Relation relation);

// How many rows meet the conditions of `select`.
uint64_t count_rows(Connection& connection, const Select& select);

}  // namespace lockstep
