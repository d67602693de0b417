#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "source/engine.h"
#include "sql/scratch.h"
#include "sql/writer.h"

namespace lockstep::conformance {

// The first value of a query, as text. Call it outside a snapshot.
std::string select_text(Connection& connection, const std::string& query);

// The server under test: one session that writes the scratch tables and one that reads them.
class Server {
 public:
  Server(Location location, SessionOptions options);

  const ScratchSql& sql() const { return sql_; }
  const std::string& schema() const { return schema_; }
  Writer& writer() { return *writer_; }

  // Connects anew after `drop_reader`.
  Connection& reader();
  void drop_reader() { reader_.reset(); }

 private:
  Location location_;
  SessionOptions options_;
  std::unique_ptr<Connection> reader_;
  std::unique_ptr<Writer> writer_;
  ScratchSql sql_;
  std::string schema_;
};

// A table with a row number `n`, a key `k` of the given type and an integer `j`. It is dropped on
// destruction, with whatever its type needed.
class ScratchTable {
 public:
  struct NewRow {
    std::string k;  // Both are SQL.
    std::string j = "NULL";
  };
  using Reading = std::function<void(Connection&, const Table&)>;

  ScratchTable(Server& server, const ScratchType& type);

  // SQL for a text value of `k`.
  std::string text_literal(std::string_view text);

  // Numbers the rows from 0.
  void fill(const std::vector<NewRow>& rows);
  void add_index();

  // Calls `reading` inside a snapshot of the table.
  void read(const Reading& reading);

 private:
  // Runs a statement on destruction.
  class Undo {
   public:
    Undo(Writer& writer, std::string sql) : writer_(writer), sql_(std::move(sql)) {}
    Undo(const Undo&) = delete;
    Undo& operator=(const Undo&) = delete;
    ~Undo();

   private:
    Writer& writer_;
    std::string sql_;
  };

  std::string expand(const std::string& sql, const std::string& columns = "") const;
  std::string quoted(std::string_view column) const;

  Server& server_;
  TableName name_;
  std::string table_sql_;
  std::optional<Column> key_;
  std::optional<Undo> drop_type_;
  std::optional<Undo> drop_table_;  // Last, so that the table goes before its type.
};

}  // namespace lockstep::conformance
