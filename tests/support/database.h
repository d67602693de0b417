#pragma once

#include <string>
#include <vector>

#include "base/files.h"

namespace lockstep::test {

// A new database on one of the test servers, dropped on destruction. SQL reaches it through the
// engine's own client, so fixtures do not depend on the code under test.
class Database {
 public:
  // `server` is "sqlite", or the NAME of a LOCKSTEP_TEST_NAME variable: "postgres", "mariadb".
  explicit Database(std::string server, const std::string& sql = "");

  // The copy that another server makes of `primary`, once it is there. It is not dropped.
  Database(const Database& primary, std::string server);

  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  const std::string& server() const { return server_; }

  // Unique among the tests, and so a good name for a role too. For SQLite, the file's path.
  const std::string& name() const { return name_; }

  std::string url() const;

  // `login` is USER or USER:PASSWORD.
  std::string url_as(const std::string& login) const;

  // Returns the rows that the script prints, one per line and without the last line break. For
  // ClickHouse and Trino, only a semicolon at the end of a line ends a statement.
  std::string execute(const std::string& sql) const { return execute_in(name_, sql); }

  // The engine's own client, reading SQL for this database from standard input. ClickHouse and
  // Trino have none.
  std::vector<std::string> client() const { return client_for(name_); }

 private:
  bool is_postgres() const { return server_url_.starts_with("postgresql:"); }
  bool speaks_http() const { return server_ == "clickhouse" || server_ == "trino"; }
  std::vector<std::string> client_for(const std::string& database) const;
  std::string execute_in(const std::string& database, const std::string& sql) const;
  void administer(const std::string& sql) const;

  std::string server_;
  std::string server_url_;
  TemporaryFolder folder_;
  std::string name_;
  bool is_copy_ = false;
};

// The path of one of a PostgreSQL test server's own programs, such as pg_dump.
std::string postgres_program(const std::string& server, const std::string& program);

}  // namespace lockstep::test
