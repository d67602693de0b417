#pragma once

#include "engines/postgres/client.h"
#include "source/location.h"

namespace lockstep::postgres {

// For a client behind a pooler: whether its server process serves it alone, as in PgBouncer's
// session mode. Finding out takes a second connection for a moment, and sets nothing.
bool has_own_process(Client& client, const Location& location, SessionOptions options);

}  // namespace lockstep::postgres
