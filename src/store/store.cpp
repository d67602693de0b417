#include "store/store.h"

#include <thread>

#include "base/text.h"
#include "source/location.h"
#include "store/migrations.h"

namespace lockstep::inline store {
namespace {

// Runs are numbered from 1.
constexpr int64_t kUpgradeLock = 0;

template <typename Action>
auto in_store(const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw error.within("the store");
  }
}

std::unique_ptr<StoreSession> open_session(const std::string& location,
                                           const SessionOptions& options) {
  const Location parsed = parse_location(location);
  if (parsed.scheme == "postgresql") {
    return open_postgres_store(location, options);
  }
  if (parsed.scheme != "file" && parsed.scheme != "sqlite") {
    throw make_error("INVALID_LOCATION", "it must be a SQLite file or a PostgreSQL database");
  }
  return open_sqlite_store(parsed.path, options);
}

}  // namespace

std::optional<int64_t> Record::optional_integer(size_t column) const {
  return cells[column] ? parse_integer(*cells[column]) : std::nullopt;
}

Store::Store(const std::string& location, SessionOptions options) {
  options.stop = {};
  options.trace = {};
  options.statement_timeout = {};
  session_ = in_store([&] { return open_session(location, options); });
  if (layout_version() < std::ssize(store_migrations())) {
    upgrade();
  }
}

int64_t Store::layout_version() {
  const int64_t version = in_store([&] { return session_->has_table("lockstep_store"); })
                              ? query("SELECT max(version) FROM lockstep_store")[0].integer(0)
                              : 0;
  if (version > std::ssize(store_migrations())) {
    throw make_error("STORE_TOO_NEW",
                     "the store has layout {}, and this version knows {}; upgrade Lockstep",
                     version, store_migrations().size());
  }
  return version;
}

void Store::upgrade() {
  while (!try_hold(kUpgradeLock)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  transaction([&] {
    for (int64_t version = layout_version(); version < std::ssize(store_migrations()); ++version) {
      in_store([&] { session_->define(store_migrations()[version]); });
      query("INSERT INTO lockstep_store (version, applied_at) VALUES ($1, $2)",
            {version + 1, now_in_milliseconds()});
    }
  });
  release(kUpgradeLock);
}

std::vector<Record> Store::query(const std::string& sql,
                                 std::initializer_list<Parameter> parameters) {
  std::vector<Value> values;
  for (const Parameter& parameter : parameters) {
    values.push_back(parameter.value);
  }
  return query_with(sql, values);
}

std::vector<Record> Store::query_with(const std::string& sql, Row parameters) {
  const std::scoped_lock lock(mutex_);
  return in_store([&] { return session_->query(sql, parameters); });
}

void Store::transaction(const std::function<void()>& work) {
  const std::scoped_lock lock(mutex_);
  in_store([&] { session_->begin_writing(); });
  try {
    work();
    query("COMMIT");
  } catch (const std::exception&) {
    const Error cause = current_error();
    try {
      query("ROLLBACK");
    } catch (const Error&) {
      throw Error(cause);  // The engine has rolled back already, or is gone.
    }
    throw;
  }
}

bool Store::try_hold(int64_t run) {
  const std::scoped_lock lock(mutex_);
  return !held_.contains(run) && in_store([&] { return session_->try_lock(run); }) &&
         held_.insert(run).second;
}

void Store::release(int64_t run) {
  const std::scoped_lock lock(mutex_);
  held_.erase(run);
  in_store([&] { session_->unlock(run); });
}

bool Store::is_held(int64_t run) {
  const std::scoped_lock lock(mutex_);
  return held_.contains(run) || in_store([&] { return session_->is_locked_elsewhere(run); });
}

int64_t now_in_milliseconds() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

}  // namespace lockstep::inline store
