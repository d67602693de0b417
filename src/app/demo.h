#pragma once

#include <string>

#include "base/files.h"
#include "rows/side.h"

namespace lockstep::inline app {

// A small shop in SQLite, and a copy of it that a migration has spoilt in the usual ways. The files
// last as long as the object.
class DemoDatabases {
 public:
  DemoDatabases();

  const Both<std::string>& paths() const { return paths_; }

 private:
  TemporaryFolder folder_;
  Both<std::string> paths_;
};

}  // namespace lockstep::inline app
