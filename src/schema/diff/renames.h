#pragma once

#include <string>
#include <vector>

#include "schema/diff/changes.h"

namespace lockstep::schema {

// Finds what "users=people" and "users.name=full_name" mean in the two states; parts come last.
// One that has been carried out already gets a notice, any other that does not fit INVALID_RENAME.
std::vector<Rename> resolve_renames(const Engine& engine, const std::vector<std::string>& declared,
                                    const Snapshot& from, const Snapshot& to,
                                    std::vector<Notice>& notices);

// The indexes and constraints that differ only in their names. No data is at stake, so nobody has
// to declare these.
std::vector<Rename> renamed_parts(const Changes& changes);

// A POSSIBLE_RENAME for each dropped table or column beside a similar new one.
std::vector<Notice> rename_hints(const Changes& changes);

}  // namespace lockstep::schema
