#pragma once

#include "schema/diff/handler.h"

namespace lockstep::schema::sqlite {

// Null for a kind that SQLite does not have.
const Handler* handler_of(std::string_view kind);

}  // namespace lockstep::schema::sqlite
