#pragma once

#include <string>
#include "source/table.h"

namespace lockstep::inline config {

// `written` with the environment's value in place of each ${NAME}. Throws UNSET_VARIABLE.
std::string expand_variables(const std::string& written);

// Gives the relation the environment's value of each ${NAME} in its SQL that has none yet. Throws
// UNSET_VARIABLE, and refuses a name that is a secret's, since the values are shown and stored.
void read_variables(Relation& relation);

// The location that a file in `folder` means by `written`. Each ${NAME} reads the environment; in a
// URL's login or options its value is percent-encoded, so a password needs no escaping. A relative
// path that the file spells out starts at the folder. Throws UNSET_VARIABLE.
std::string resolve_location(const std::string& written, const std::string& folder);

// How a file in `folder` should spell a location that was typed in the working folder. Each secret
// becomes ${`variable`}, with a number from the second on.
std::string location_for_file(const std::string& typed, const std::string& folder,
                              const std::string& variable);

}  // namespace lockstep::inline config
