#pragma once

#include "engines/postgres/schema/handler.h"

// Partitions and inheriting tables. Each has all its columns, checks and indexes as objects of its
// own, and a link to its parent. While the link stays, PostgreSQL applies changes of the parent to
// the inherited parts. A link that changes is cut first and made last, and in between the table
// stands alone.
namespace lockstep::schema::postgres {

// Marks a part that comes from the parent table. It needs the parent's part.
inline constexpr std::string_view kInherited = "inherited";

// The table's partition or inheritance object, if it has one.
const Object* link_of(std::string_view table_id, const Snapshot& state);

// The table that this one is a partition of, if it is one.
const Object* partitioned_parent(const Object& table, const Snapshot& state);

// The table, the one it is a partition of, and so on.
Links::Objects lineage(const Object& table, const Snapshot& state);

// The tables below one, each before its own descendants.
Links::Objects descendants(std::string_view table_id, const Snapshot& state, const Links& links);

bool stays_linked(std::string_view table_id, const Changes& changes);

// The parent table's part that `part` is a copy of, if it is one.
const Object* original_of(const Object& part, const Snapshot& state);

// Whether PostgreSQL creates this new column or check by itself.
bool arrives_from_parent(const Object& part, const Changes& changes);

// "ONLY " for a table that others inherit from, so that they decide for themselves what to keep.
// Partitions cannot.
std::string_view only_for_heirs(std::string_view table_id, const Changes& changes);

// The step that drops a part of a table, or null if dropping the original takes it along.
Step* drop_part(const Object& from, std::string type, Phase phase, Steps& steps);

// Rebuilds the original of a part that cannot be dropped without it.
void escalate_to_original(const Object& from, Changes& changes);

// Makes `step` wait until the tables that `link` names have their final columns and checks.
void wait_for_parents(const Object& link, const Changes& changes, Step& step);

}  // namespace lockstep::schema::postgres
