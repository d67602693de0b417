#pragma once

#include <map>
#include <string>
#include <vector>

#include "schema/ddl/cursor.h"
#include "schema/engine.h"

namespace lockstep::schema::ddl {

inline constexpr std::string_view kIndex = "index";
inline constexpr std::string_view kView = "view";
inline constexpr std::string_view kTrigger = "trigger";

inline constexpr std::string_view kDefinition = "definition";
inline constexpr std::string_view kDefault = "default";
inline constexpr std::string_view kNotNull = "not_null";
inline constexpr std::string_view kGenerated = "generated";
inline constexpr std::string_view kCollation = "collation";
inline constexpr std::string_view kPosition = "position";

// A flag: a column without the default is as good as one with it.
inline constexpr std::string_view kOptionalDefault = "optional_default";

// A name as a part of an object's: in double quotes, unless it is a plain word.
std::string display(std::string_view name);

// The last part of an object's name, as the engine knows it.
std::string own_name(std::string_view name);

// A column, index or constraint of `table`.
Object part_of(const Object& table, std::string_view kind, std::string_view name);

// In the order of their ids. Unlike Links, this serves a snapshot that is being changed.
Links::Objects parts_of(const Snapshot& state, const Object& table, std::string_view kind);

// In the table's order.
Links::Objects columns_of(const Snapshot& state, const Object& table);

// In any letter case; null if there is none.
const Object* find_column(const Snapshot& state, const Object& table, std::string_view name);

// Gives objects the new names that `names` holds for their ids. Parts and links follow.
void relabel(Snapshot& state, const std::map<std::string, std::string>& names);

// Does Engine::reconcile. Names of the `case_blind` kinds match in any letter case.
void reconcile(const Engine& engine, Snapshot& from, Snapshot& to,
               std::initializer_list<std::string_view> case_blind);

// Makes each view and trigger need the relations and the columns that its definition reads.
void link_definitions(Snapshot& state, const LexicalRules& rules);

}  // namespace lockstep::schema::ddl
