#pragma once

#include "schema/model/capacity.h"
#include "schema/model/object.h"

namespace lockstep::schema::mysql {

Capacity capacity_of(const Object& column);

// Without a display width, unless ZEROFILL gives that a meaning.
std::string canonical_type(const std::string& type);

}  // namespace lockstep::schema::mysql
