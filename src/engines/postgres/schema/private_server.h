#pragma once

#include <memory>
#include <string>

#include "base/child_process.h"
#include "base/files.h"
#include "base/handle.h"
#include "base/platform.h"
#include "source/location.h"
#include "source/session.h"

namespace lockstep::schema::postgres {

// A throwaway server from the local binaries. It has no network port, only a socket in a folder
// that nobody else can enter. It ends, and its files go, on destruction.
class PrivateServer {
 public:
  // Takes the major version `version` if that is installed, or else the nearest; zero is for the
  // first on PATH. Throws SCRATCH_UNAVAILABLE.
  PrivateServer(int version, const std::string& superuser, const SessionOptions& session);

  const Location& location() const { return location_; }

 private:
  ChildOptions child_options() const;
  void wait_until_ready(const std::stop_token& stop);
  Error failure(std::string_view program) const;

  std::optional<Account> account_;
  TemporaryFolder folder_;
  std::optional<ShortPath> socket_folder_;
  std::unique_ptr<ChildProcess> server_;
  Location location_;
};

}  // namespace lockstep::schema::postgres
