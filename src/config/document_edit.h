#pragma once

#include <string>

#include "config/node.h"

namespace lockstep::inline config {

// The YAML or JSON document `text`, with the children of `additions` at the end of its top-level
// map or list of that name, which is made if need be. All that was written stays as it is. Throws
// INVALID_CONFIG unless the result reads as just that.
std::string append_to_section(const std::string& text, const Node& additions);

}  // namespace lockstep::inline config
