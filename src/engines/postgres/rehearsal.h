#pragma once

#include "engines/postgres/client.h"
#include "sql/repair_target.h"

namespace lockstep::postgres {

// RepairTarget::rehearse, in a transaction. The server casts each value to `declared_type`, with
// its modifiers and a domain's checks, and the result is read as the column is.
StoredValues cast_values(Client& client, const Column& column, const std::string& declared_type,
                         std::span<const Value> values);

}  // namespace lockstep::postgres
