#pragma once

#include "schema/states/declaration.h"

namespace lockstep::schema {

// How other migration tools lay out their files.

// The file without the sections that revert it. Every line stays in its place, and a tool's word
// for "no transaction" becomes Lockstep's.
Declaration upgrade_in(SqlFile file);

// Of all the files under a folder, those that its tool runs on an empty database, in its order.
// Without a known tool, that is the order of their paths, with numbers by value.
Declaration read_folder(std::vector<std::string> paths);

}  // namespace lockstep::schema
