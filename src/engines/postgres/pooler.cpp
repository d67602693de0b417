#include "engines/postgres/pooler.h"

#include <mutex>
#include <set>

namespace lockstep::postgres {
namespace {

constexpr const char* kProcess = "SELECT pg_catalog.pg_backend_pid()";

// On a quiet pool the first round decides. Other clients would have to hide the sharing in each.
constexpr int kRounds = 8;

int64_t process_of(Client& client) {
  return client.begin_transaction(fmt::format("{}; ROLLBACK", kProcess))[0].integer(0, 0);
}

// No pooler tells its mode, so two clients take turns. A pool that hands out the process freed last
// gives ours to the other client, and one that takes each in turn gives us another.
bool keeps_process(Client& client, Client& other) {
  const int64_t own = process_of(client);
  for (int round = 0; round < kRounds; ++round) {
    const bool is_shared =
        other.begin_transaction(kProcess)[0].integer(0, 0) == own || process_of(client) != own;
    other.execute("ROLLBACK");
    if (is_shared || process_of(client) != own || process_of(client) != own) {
      return false;
    }
  }
  return true;
}

}  // namespace

bool has_own_process(Client& client, const Location& location, SessionOptions options) {
  // The server opens its store for each request, and must not need two connections for each.
  static std::mutex mutex;
  static std::set<std::string> proved;
  const std::string pool = location.user + '@' + client.address();
  const std::scoped_lock lock(mutex);
  if (proved.contains(pool)) {
    return true;
  }
  options.stall_timeout = options.connect_timeout;
  try {
    Client other(location, options, Access::read_only);
    return keeps_process(client, other) && proved.insert(pool).second;
  } catch (const Error& error) {
    if (error.code() != "SERVER_STALLED") {
      throw;
    }
    throw make_error("CONNECTION_FAILED",
                     "the pooler had no second connection free, with which to tell its mode; "
                     "raise its pool size, or connect to the server itself");
  }
}

}  // namespace lockstep::postgres
