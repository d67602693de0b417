#pragma once

#include <atomic>

#include "server/routes/call.h"

namespace lockstep::server {

// Every route that needs a token. The console's files and /healthz are all that need none.
const std::vector<Route>& all_routes();

// Checks each request, and passes it to its route. Thread-safe.
class Router {
 public:
  explicit Router(Services& services) : services_(services) {}

  // Throws for a request that is refused or fails.
  Response answer(const Request& request);

 private:
  // Slow databases must leave threads for those who only read the store.
  static constexpr int kMostWaiting = 8;

  Response answer_in_turn(const Route& route, const Call& call);

  Services& services_;
  std::atomic<int> waiting_ = 0;
};

}  // namespace lockstep::server
