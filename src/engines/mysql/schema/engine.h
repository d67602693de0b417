#pragma once

#include <string>

#include "schema/engine.h"

namespace lockstep::schema::mysql {

// MySQL and MariaDB.
const Engine& engine();

// The statement with its end, between DELIMITER lines if it holds semicolons of its own.
std::string terminated(const std::string& sql);

}  // namespace lockstep::schema::mysql

namespace lockstep::schema::migrate {
const Driver& mysql_driver();
}

namespace lockstep::schema::across {
TableOutline outline_mysql(const Object& table, const Snapshot& state, const Links& links);
}
