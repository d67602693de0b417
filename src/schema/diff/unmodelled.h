#pragma once

#include <set>
#include <string>
#include <vector>

#include "schema/diff/comparison.h"

// What a comparison does about the objects that it cannot read or plan.
namespace lockstep::schema {

// The ids of the relations that one state has, and the other has only as unmodelled objects. A plan
// leaves them alone: it could drop the one form, but never create the other.
std::set<std::string> half_read_relations(const Engine& engine, const Snapshot& from,
                                          const Snapshot& to);

// Fills the plan's `unmodelled`, and adds to its `unmanaged`.
void compare_unmodelled(const Engine& engine, const Snapshot& from, const Snapshot& to,
                        const Filter& filter, Plan& plan);

// "KIND NAME" of each unmodelled object that still differs from `wanted` once `plan` has led to
// `reached`.
std::vector<std::string> unmodelled_left(const Engine& engine, const Plan& plan,
                                         const Snapshot& reached, const Snapshot& wanted);

}  // namespace lockstep::schema
