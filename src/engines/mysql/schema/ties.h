#pragma once

#include <string>

#include "schema/diff/changes.h"

// How the parts of a table depend on each other.
namespace lockstep::schema::mysql {

bool counts(const Object& column);  // Has AUTO_INCREMENT.
bool is_primary(const Object& part);

// Whether a column that both states have is dropped and added. MODIFY cannot take a column to or
// from being virtual, and no generated column can outlive its input.
bool is_remade(const std::string& column_id, const Changes& changes);

// Rebuilds the generated columns, checks and indexes that use a column which is remade.
void rebuild_users(const Object& column, Changes& changes);

// The columns that a generated column, a check or an index names. The server quotes them all.
Links::Objects inputs_of(const Object& part, const Snapshot& state);

}  // namespace lockstep::schema::mysql
