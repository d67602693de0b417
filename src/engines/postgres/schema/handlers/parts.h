#pragma once

#include "engines/postgres/schema/handler.h"

// What the handler of one kind tells those of others.
namespace lockstep::schema::postgres {

// types.cpp

// Whether a type or collation that goes is renamed first, and dropped only once the columns that
// had it are converted to its successor.
bool is_set_aside(std::string_view id, const Changes& changes);

// The event of a column or type no longer having a type that was set aside.
std::string vacated(std::string_view id);

// columns.cpp

// The column as in CREATE TABLE, with its folded default or identity.
std::string column_definition(const Object& column, const Changes& changes);

// The table's columns in their own order.
Links::Objects columns_of(std::string_view table_id, const Links& links);

// SQL for the statistics, storage, compression and options of the pg_attribute row `a`.
std::string column_settings_sql();

// Sets what `before` and `after` have differently of those.
void change_column_settings(const Spec& before, const Object& after, Step& step);

// The event of a column becoming NOT NULL.
std::string required(std::string_view column_id);

// column_values.cpp

// Whether the column's type, or one inside it, is replaced.
bool is_redefined(const Object& from, const Changes& changes);

// Whether a reshaped column keeps its type and collation, and changes only a length or precision.
bool is_only_resized(const Object& column, const Changes& changes);

// Whether a reshaped column gets its new type without USING.
bool is_converted_on_assignment(const Object& column, const Changes& changes);

// Whether a column that both states have may read differently afterwards.
bool loses_values(const Object& from, const Object& to, const Changes& changes);

// Whether a virtual column becomes a plain one, which takes over the values that it computed.
bool inherits_values(std::string_view column_id, const Changes& changes);

// defaults.cpp

// Whether adding a column with this default has to compute it for every row.
bool is_volatile(const Object& column_default, const Snapshot& state);

// sequences.cpp

// "GENERATED ALWAYS AS IDENTITY (...)".
std::string identity_definition(const Object& identity);

// constraints.cpp

bool is_foreign_key(const Object& object);
bool is_key(const Object& constraint);     // Primary or unique.
bool has_index(const Object& constraint);  // A key or an exclusion.

// "CONSTRAINT name ..." for each constraint that the statement creating `holder` has to spell out.
std::vector<std::string> folded_constraints(const Object& holder, const Changes& changes);

// indexes.cpp: these serve constraints that have an index too.

// SQL for the attributes of the pg_index row `i` and its pg_class row `x`.
std::string index_settings_sql();

// Sets what `before` and `after` have differently of those. `index` is its SQL name.
void change_index_settings(const Spec& before, const Object& after, const std::string& index,
                           Steps& steps);

// Makes `step` wait until the columns of a primary key or a replica identity are NOT NULL.
Step& require_values(const Object& index, Step& step);

// "ONLY " for a table whose partitions get their indexes one by one, under their own names.
std::string_view only_for_partitioned(std::string_view table_id, const Changes& changes);

// Whether an index that the link between two tables cannot release has to change its parent.
bool is_reattached(const Object& from, const Object& to, const Changes& changes);

// The event of a partitioned index having the index of each partition.
std::string attached(std::string_view index_id);

// tables.cpp

// SQL for the tablespace, access method and storage parameters of the pg_class row `c`.
std::string storage_sql();

// " USING ... WITH (...) TABLESPACE ...".
std::string storage_clauses(const Object& relation);

void change_storage(const Handler& handler, const Object& from, const Object& to, Steps& steps);

// The statements that take `target`, such as "ALTER TABLE t", from one list of options to another.
void change_options(const std::string& target, const std::string& before, const std::string& after,
                    Step& step);

// table_rows.cpp: what PostgreSQL cannot alter, such as a partition key, takes a new table.

// Whether the rows of a table that goes are copied out, to be put into a rebuilt table.
bool are_rows_saved(const Object& from, const Changes& changes);

// Emits the copying around a rebuilt table.
void carry_rows(const Object& from, const Object& to, Steps& steps);

}  // namespace lockstep::schema::postgres
