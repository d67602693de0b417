#pragma once

#include <set>

#include "engines/clickhouse/schema/syntax/clauses.h"
#include "schema/model/operation.h"

// What counts as a change, where that takes both states to tell.
namespace lockstep::schema::clickhouse {

// Keys of Snapshot::surroundings.
inline constexpr std::string_view kDatabase = "database";
inline constexpr std::string_view kDefaultSettings = "merge_tree_settings";  // NAME=VALUE lines.

// A flag of a column whose default comes from a model's default=, and may be absent on a server.
inline constexpr std::string_view kOptionalDefault = "default_is_optional";

// The two sides of a comparison.
struct Sides {
  const Snapshot& from;
  const Snapshot& to;
};

// The attributes of a column that must change. A type that `to` leaves to the server is not one.
Attributes column_changes(const Part& from, const Part& to, const Sides& sides);

struct SettingChanges {
  Settings modified;
  Names reset;

  bool empty() const { return modified.empty() && reset.empty(); }
};

// A setting at its default is the same as none.
SettingChanges setting_changes(const Relation& from, const Relation& to, const Sides& sides);

// None if only the table's metadata changes.
std::set<Hazard> conversion_hazards(const std::string& from_type, const std::string& to_type);

// The server converts an enum by its numbers. Where a label gets another one, this is `from_type`
// with String for that enum, through which rows keep their labels. Otherwise it is empty.
std::string detour_type(const std::string& from_type, const std::string& to_type);

bool is_nullable(const std::string& type);

// Whether a column's values are stored, rather than computed on reading or only passed in.
bool is_stored(const Part& column);

}  // namespace lockstep::schema::clickhouse
