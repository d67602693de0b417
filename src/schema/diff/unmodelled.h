#pragma once

#include <set>
#include <string>
#include <vector>

#include "schema/diff/changes.h"
#include "schema/diff/comparison.h"

// What a comparison does about the objects that it cannot read or plan.
namespace lockstep::schema {

// On every engine, these share one namespace.
bool is_relation_kind(std::string_view kind);

// An older snapshot has some kinds only as unmodelled objects. Those are then compared so.
void match_older_snapshot(Snapshot& from, Snapshot& to);

// Throws DEPENDENCY_MISSING if the plan makes an object that needs an unmodelled one, which the
// first state lacks. Blocks the operations that need what a filter leaves out, or drop what an
// unmodelled object uses.
void check_needs(const Changes& changes, std::vector<Operation>& operations);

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
