#pragma once

#include "schema/diff/handler.h"

namespace lockstep::schema::clickhouse {

const Handler* find_handler(std::string_view kind);

}  // namespace lockstep::schema::clickhouse
