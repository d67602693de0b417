#include "app/databases.h"

#include "source/engine.h"
#include "sql/connection.h"

namespace lockstep::inline app {

std::unique_ptr<RowSource> Databases::take(const std::string& location) {
  std::unique_lock lock(mutex_);
  Database& database = databases_[location];
  if (!database.idle.empty()) {
    std::unique_ptr<RowSource> connection = std::move(database.idle.back());
    database.idle.pop_back();
    return connection;
  }
  // Trying a wrong password once for each table would lock the account.
  if (database.connect_error &&
      (database.given_up || database.connect_error->error_class() == ErrorClass::config)) {
    throw Error(*database.connect_error);
  }
  database.connect_error.reset();
  lock.unlock();
  try {
    return open_source(parse_location(location), session_);
  } catch (const Error& error) {
    lock.lock();
    database.connect_error = error;
    throw;
  }
}

void Databases::give_back(const std::string& location, std::unique_ptr<RowSource> connection) {
  const std::scoped_lock lock(mutex_);
  databases_[location].idle.push_back(std::move(connection));
}

void Databases::forget_connections(const std::string& location) {
  const std::scoped_lock lock(mutex_);
  databases_[location].idle.clear();
}

void Databases::stop_reconnecting(const Both<std::string>& locations) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& location : locations) {
    Database& database = databases_[location];
    database.given_up = database.connect_error.has_value();
  }
}

void Databases::try_again(const Both<std::string>& locations) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& location : locations) {
    Database& database = databases_[location];
    database.idle.clear();
    database.connect_error.reset();
    database.given_up = false;
  }
}

bool Databases::is_reconnecting(const Both<std::string>& locations) {
  const std::scoped_lock lock(mutex_);
  return !databases_[locations[source_side]].given_up &&
         !databases_[locations[target_side]].given_up;
}

const TableDirectory& Databases::directory(const std::string& location, const std::string& schema,
                                           Side side) {
  std::unique_lock lock(mutex_);
  Database& database = databases_[location];
  if (const auto found = database.directories.find({schema, side});
      found != database.directories.end()) {
    return found->second;
  }
  lock.unlock();
  try {
    std::unique_ptr<RowSource> connection = take(location);
    Catalog catalog = connection->catalog(schema);
    std::string identity = connection->identity();
    lock.lock();
    database.identity = std::move(identity);
    database.idle.push_back(std::move(connection));
    return database.directories.try_emplace({schema, side}, std::move(catalog), side).first->second;
  } catch (const Error& error) {
    throw error.within(to_string(side));
  }
}

bool Databases::are_one_database(const std::string& left, const std::string& right) {
  const std::scoped_lock lock(mutex_);
  return databases_[left].identity == databases_[right].identity;
}

}  // namespace lockstep::inline app
