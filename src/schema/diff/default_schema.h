#pragma once

#include <string>
#include <vector>
#include "schema/diff/scope.h"

namespace lockstep::schema {

// What a comparison does where names without a schema go to another than the engine's own default.
// States hold the full names all the same.

// That schema, if one of the states fills it without creating it. Otherwise empty.
std::string default_schema_of(const Snapshot& from, const Snapshot& to);

// A state that only fills the default schema says nothing of the others, such as other tenants'.
// Withholds what the other state has in those, and lists it.
std::vector<Unmanaged> withhold_other_schemas(const Engine& engine, Snapshot& from, Snapshot& to,
                                              Filter& filter);

// Names the objects of `schema` without it, and warns of a new table that hides one of `from`.
void shorten_names(const Engine& engine, const std::string& schema, const Snapshot& from,
                   std::vector<Operation>& operations);

}  // namespace lockstep::schema
