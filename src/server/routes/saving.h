#pragma once

#include <string>
#include <vector>

#include "server/routes/call.h"

namespace lockstep::server {

bool is_in_file(const Call& call, const std::string& mapping);

// Throws MAPPING_IN_FILE.
void refuse_if_in_file(const Call& call, const std::string& mapping);

// The names of the mappings, by what saving did to them.
struct Saved {
  std::vector<std::string> created;
  std::vector<std::string> replaced;
  std::vector<std::string> unchanged;
};

// The one way in which the API writes mappings: all of them or none, each with its entry in the
// audit log. Throws MAPPING_EXISTS for one that would change unless `may_replace`. The caller holds
// Services::editing.
Saved save_all(const Call& call, const std::vector<Mapping>& mappings, bool may_replace);

}  // namespace lockstep::server
