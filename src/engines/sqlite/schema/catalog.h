#pragma once

#include "engines/sqlite/client.h"
#include "schema/ddl/names.h"

namespace lockstep::schema::sqlite {

using lockstep::sqlite::Client;

// A key, unique, check or foreign key, in the form of a table constraint however it was written.
inline constexpr std::string_view kConstraint = "constraint";
inline constexpr std::string_view kVirtualTable = "virtual_table";

inline constexpr std::string_view kOptions = "options";  // Of a table: STRICT, WITHOUT ROWID.
inline constexpr std::string_view kLabel = "label";      // The name that a constraint was given.
inline constexpr std::string_view kRowid = "rowid";      // Flag: the column is the row id.

// Of a column: what has no attribute and no form as a table constraint.
inline constexpr std::string_view kExtra = "extra";

Snapshot read_catalog(const Client& client);

extern const LexicalRules kRules;

inline Tokens tokenize(std::string_view sql) { return tokenize(sql, kRules); }

// Null if the table has none.
const Object* primary_key_of(const Snapshot& state, const Object& table);

// The names in the first bracket of a constraint's or an index's definition.
std::vector<std::string> key_columns(const Object& key);

}  // namespace lockstep::schema::sqlite
