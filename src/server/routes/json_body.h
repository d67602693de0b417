#pragma once

#include <string>

#include "config/node.h"

namespace lockstep::server {

// Strict JSON, whose numbers keep every digit. No text at all is an empty object. Throws
// BAD_REQUEST, also for a repeated member and for nesting past kDeepestDocument.
Node parse_json(const std::string& text);

}  // namespace lockstep::server
