#pragma once

#include "schema/diff/handler.h"

namespace lockstep::schema::mysql {

// Null for a kind that MySQL does not have.
const Handler* handler_of(std::string_view kind);

}  // namespace lockstep::schema::mysql
