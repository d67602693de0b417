#pragma once

#include "schema/engine.h"

namespace lockstep::schema::clickhouse {

// Loads declarations without a server. Only running statements takes one, and only from --scratch.
std::unique_ptr<Scratch> open_server_scratch(const ScratchOptions& options);

}  // namespace lockstep::schema::clickhouse
