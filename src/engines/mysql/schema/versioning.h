#pragma once

#include "schema/model/object.h"

namespace lockstep::schema::mysql {

// MariaDB's system versioning, which a snapshot holds among a table's features and periods.

bool is_versioned(const Object& table);

// "PERIOD FOR SYSTEM_TIME (...)" of a table that names the columns itself; otherwise empty.
std::string system_period(const Object& table);

// Takes it from the unmodelled objects, since plans can change it.
void model_versioning(Snapshot& state);

}  // namespace lockstep::schema::mysql
