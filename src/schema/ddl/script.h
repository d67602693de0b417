#pragma once

#include <string>

#include "schema/model/operation.h"

namespace lockstep::schema::ddl {

// Comment lines with the operation's hazards and its reason. Empty for a safe one.
std::string hazard_comment(const Operation& operation);

}  // namespace lockstep::schema::ddl
