#pragma once

#include <functional>
#include "engines/mysql/schema/catalog.h"
#include "schema/engine.h"
#include "schema/lint/witness.h"

namespace lockstep::schema::mysql {

// Asks the server to run each ALTER TABLE at once, or else beside writers, and listens to its
// refusals. `may_run` checks a statement as scratch does, and is false for one that scratch skips.
std::unique_ptr<lint::Witness> open_witness(Scratch& scratch,
                                            std::function<std::unique_ptr<Client>()> connect,
                                            std::function<bool(const SqlFile&)> may_run);

}  // namespace lockstep::schema::mysql
