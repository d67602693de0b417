#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "rows/plan/table_pairing.h"
#include "source/row_source.h"
#include "source/session.h"

namespace lockstep::inline app {

// The connections and catalogs of one run, by location. A connection costs as much as dozens of
// small tables, so each is used again. Thread-safe.
class Databases {
 public:
  explicit Databases(SessionOptions session) : session_(std::move(session)) {}

  // A connection that is outside any snapshot. Drop it instead of giving it back after an error.
  std::unique_ptr<RowSource> take(const std::string& location);
  void give_back(const std::string& location, std::unique_ptr<RowSource> connection);

  // Closes the idle connections, which a failure may have broken too.
  void forget_connections(const std::string& location);

  // From now on, those of the locations that could not be reached fail at once, so that a dead
  // server is not waited for once for each table.
  void stop_reconnecting(const Both<std::string>& locations);
  // Undoes that, and forgets a refused login too.
  void try_again(const Both<std::string>& locations);
  bool is_reconnecting(const Both<std::string>& locations);

  // Lives as long as this object.
  const TableDirectory& directory(const std::string& location, const std::string& schema,
                                  Side side);

  // Both must have been read by `directory`.
  bool are_one_database(const std::string& left, const std::string& right);

 private:
  struct Database {
    std::vector<std::unique_ptr<RowSource>> idle;
    std::optional<Error> connect_error;
    bool given_up = false;
    std::string identity;
    std::map<std::pair<std::string, Side>, TableDirectory> directories;
  };

  SessionOptions session_;
  std::mutex mutex_;
  std::map<std::string, Database> databases_;
};

}  // namespace lockstep::inline app
