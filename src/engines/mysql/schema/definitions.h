#pragma once

#include <string>

#include "schema/model/object.h"

namespace lockstep::schema::mysql {

// A column, an index, a check or a foreign key as CREATE TABLE lists it. A column's collation is
// left out where it is the `inherited` one.
std::string definition_of(const Object& part, const std::string& inherited);

}  // namespace lockstep::schema::mysql
