#pragma once

#include "engines/mysql/schema/clauses.h"
#include "schema/diff/steps.h"

namespace lockstep::schema::mysql {

// Adds, drops, splits and merges partitions by range, which leaves the others alone. Returns false,
// and emits nothing, for any other change of the partitioning.
bool change_partitions(const Object& from, const Object& to, Steps& steps);

// The clause that partitions the whole table anew.
Clause repartitioning(const Object& from, const Object& to);

// Does Handler::keep_contents.
std::vector<std::string> keep_partitions(const Object& from, Object& to);

}  // namespace lockstep::schema::mysql
