#pragma once

#include <memory>

#include "schema/engine.h"

namespace lockstep::schema::mysql {

// A temporary database on the --scratch server. Throws SCRATCH_REQUIRED if there is none.
std::unique_ptr<Scratch> open_server_scratch(const ScratchOptions& options);

}  // namespace lockstep::schema::mysql
