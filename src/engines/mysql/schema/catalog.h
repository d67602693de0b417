#pragma once

#include "engines/mysql/client.h"
#include "schema/ddl/names.h"

namespace lockstep::schema::mysql {

using lockstep::mysql::Client;
using lockstep::mysql::quote_name;

// The definitions of these three leave out their names.
inline constexpr std::string_view kCheck = "check";
inline constexpr std::string_view kForeignKey = "foreign_key";
inline constexpr std::string_view kIndexKind = "keyword";  // Of an index: "UNIQUE KEY".

inline constexpr std::string_view kFunction = "function";
inline constexpr std::string_view kProcedure = "procedure";
inline constexpr std::string_view kSequence = "sequence";
inline constexpr std::string_view kPrimary = "PRIMARY";  // The name of every primary key.

// Of a column: ON UPDATE, AUTO_INCREMENT, COMMENT and the like.
inline constexpr std::string_view kExtra = "extra";

inline constexpr std::string_view kPartitioning = "partitioning";
inline constexpr std::string_view kOptionPrefix = "option ";  // "option ROW_FORMAT".

// What a new table is created with, such as a tablespace. A plan changes only system versioning.
inline constexpr std::string_view kFeatures = "features";
inline constexpr std::string_view kPeriods = "periods";

// The modes of a trigger or a routine that change how its text is read.
inline constexpr std::string_view kSqlMode = "sql_mode";
inline constexpr std::string_view kFollows = "follows";  // The trigger that fires just before.

// Reads the client's current database, and changes the session's sql_mode.
Snapshot read_catalog(Client& client);

// Adds what SHOW CREATE TABLE says. `collations` holds those of the columns, and "" the table's.
void read_table(const std::string& name, std::string_view sql,
                const std::map<std::string, std::string>& collations, Snapshot& state);

// Makes indexes and foreign keys need their columns, and foreign keys the indexes that serve them.
void link_keys(Snapshot& state);

// They follow DELIMITER lines as the client does.
extern const LexicalRules kRules;

inline Tokens tokenize(std::string_view sql) { return tokenize(sql, kRules); }

// The object's own name, as SQL.
inline std::string quoted_name(std::string_view object_name) {
  return quote_name(ddl::own_name(object_name));
}

// The names in the first bracket of an index's or a foreign key's definition.
std::vector<std::string> key_columns(const Object& key);

std::string without_definer(std::string_view sql);

}  // namespace lockstep::schema::mysql
