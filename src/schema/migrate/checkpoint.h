#pragma once

#include <span>
#include <string>

#include "schema/migrate/migration.h"

namespace lockstep::schema::migrate {

// A snapshot of the state after some migrations, which names them and their checksums. It saves
// their replay, and is a snapshot to every other command.
inline constexpr std::string_view kCheckpointFile = "snapshot.json";

std::string format_checkpoint(Snapshot state, std::span<const Migration> migrations);

// Whether a merge has left its conflict markers in the file.
bool has_conflict_markers(const std::string& path);

// The checkpoint without its objects, where a merge leaves its conflicts.
Snapshot read_settings(const std::string& path);

// Whether the file is a sound checkpoint of exactly these migrations. One that is absent, or that
// a merge has spoilt, is not.
bool covers(const std::string& path, std::span<const Migration> migrations);

}  // namespace lockstep::schema::migrate
