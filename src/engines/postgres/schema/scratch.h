#pragma once

#include <memory>

#include "schema/engine.h"

namespace lockstep::schema::postgres {

// Reads declared states by running them on a server, which resolves every name and cast itself.
std::unique_ptr<Scratch> open_server_scratch(const ScratchOptions& options);

}  // namespace lockstep::schema::postgres
