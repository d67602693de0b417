#pragma once

#include <string>
#include <string_view>

#include "schema/model/object.h"

// Objects are named as in SQL, quoted only where they must be, and without the schema public.
namespace lockstep::schema::postgres {

inline constexpr std::string_view kPublic = "public";

inline constexpr std::string_view kAggregate = "aggregate";
inline constexpr std::string_view kCollation = "collation";
inline constexpr std::string_view kComposite = "composite_type";
inline constexpr std::string_view kConstraint = "constraint";
inline constexpr std::string_view kDefault = "default";
inline constexpr std::string_view kDefaultPrivileges = "default_privileges";
inline constexpr std::string_view kDomain = "domain";
inline constexpr std::string_view kDomainConstraint = "domain_constraint";
inline constexpr std::string_view kDomainDefault = "domain_default";
inline constexpr std::string_view kExtension = "extension";
inline constexpr std::string_view kField = "field";  // A column of a view or composite type.
inline constexpr std::string_view kFunction = "function";
inline constexpr std::string_view kIdentity = "identity";
inline constexpr std::string_view kIndex = "index";
inline constexpr std::string_view kInheritance = "inheritance";
inline constexpr std::string_view kMaterializedView = "materialized_view";
inline constexpr std::string_view kPartition = "partition";
inline constexpr std::string_view kPolicy = "policy";
inline constexpr std::string_view kProcedure = "procedure";
inline constexpr std::string_view kRange = "range_type";
inline constexpr std::string_view kRule = "rule";
inline constexpr std::string_view kSequence = "sequence";
inline constexpr std::string_view kSequenceLink = "sequence_link";  // OWNED BY.
inline constexpr std::string_view kStatistics = "statistics";
inline constexpr std::string_view kTableType = "table_type";  // OF.
inline constexpr std::string_view kTrigger = "trigger";
inline constexpr std::string_view kView = "view";

inline constexpr std::string_view kCast = "cast";
inline constexpr std::string_view kEventTrigger = "event_trigger";
inline constexpr std::string_view kExtensionPrivileges = "extension_privileges";
inline constexpr std::string_view kOperator = "operator";
inline constexpr std::string_view kPublication = "publication";

// A setting of a state, unless its path starts with public.
inline constexpr std::string_view kSearchPathSetting = "search_path";

inline constexpr std::string_view kGenerated = "generated";  // Of a column.

bool is_type(std::string_view kind);  // Enums, domains, composite and range types.
bool is_relation(std::string_view kind);
bool is_routine(std::string_view kind);

// These take the name of an object that is directly in a schema.
std::string schema_of(std::string_view name);
std::string qualified(std::string_view name);
std::string name_in(std::string_view schema, std::string_view local);

// What follows the last dot: the column of "s.t.c".
std::string last_part(std::string_view name);

// What precedes the last dot: the table of "s.t.c". Empty if there is no dot.
std::string leading_parts(std::string_view name);

// The identifier that one part of a name stands for.
std::string unquote(std::string_view part);

// The SQL name of the table, view or domain that a column, constraint or trigger is a part of.
std::string holder_of(const Object& part);

// SQL for people: without "public.".
std::string for_display(std::string_view sql);

// A name for what a plan makes for `object` and removes again. `purpose` is a short word.
std::string working_name(std::string_view purpose, const Object& object);

// `text` after a space and `prefix`, or nothing if `text` is empty.
std::string clause(std::string_view prefix, std::string_view text);

}  // namespace lockstep::schema::postgres
