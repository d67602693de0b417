#pragma once

#include <set>
#include <string>

#include "schema/diff/changes.h"

// Each ALTER TABLE commits by itself, so what must not come apart has to share one.
namespace lockstep::schema::mysql {

bool counts(const Object& column);  // Has AUTO_INCREMENT.
bool is_primary(const Object& part);

// Whether a column that both states have is dropped and added. MODIFY cannot take a column to or
// from being virtual, and no generated column can outlive its input.
bool is_remade(const std::string& column_id, const Changes& changes);

// Rebuilds the generated columns, checks and indexes that use a column which is remade.
void rebuild_users(const Object& column, Changes& changes);

// The ids of the changes to a table that take one statement; none if each can have its own.
std::set<std::string> tied_changes(const std::string& table, const Changes& changes);

// Whether a foreign key that goes can stay until the new ones of its table are added.
bool awaits_successor(const Object& foreign_key, const Changes& changes);

// The columns that a generated column, a check or an index names. The server quotes them all.
Links::Objects inputs_of(const Object& part, const Snapshot& state);

// Whether the key can stay while an index of its own table goes, since another will serve it.
bool outlives_index(const Object& foreign_key, const Object& index, const Changes& changes);

}  // namespace lockstep::schema::mysql
