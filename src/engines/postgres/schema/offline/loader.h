#pragma once

#include <memory>

#include "schema/engine.h"

namespace lockstep::schema::postgres::offline {

// Reads declared states with no server, by predicting what its catalog would say. That covers what
// models declare. A statement beyond that is refused, and an expression beyond it is kept in the
// author's words and marked, so that it is refused only if it has to be compared.
std::unique_ptr<Scratch> open(const ScratchOptions& options);

}  // namespace lockstep::schema::postgres::offline
