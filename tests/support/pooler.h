#pragma once

#include <optional>
#include <string>

#include "support/database.h"
#include "support/process.h"

namespace lockstep::test {

// PgBouncer on loopback, in front of the PostgreSQL test server.
class Pooler {
 public:
  // `settings` are lines of its [pgbouncer] section. Without them, each database has one server
  // connection, in transaction mode.
  explicit Pooler(const std::string& settings = "");

  std::string url(const Database& database) const { return url_ + database.name(); }

  // As Database::execute, by way of the pooler.
  std::string execute(const Database& database, const std::string& sql) const;
  std::vector<std::string> client(const Database& database) const;

 private:
  TemporaryFolder folder_;
  std::string url_;
  std::optional<Process> process_;
};

}  // namespace lockstep::test
