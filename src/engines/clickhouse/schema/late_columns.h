#pragma once

#include "engines/clickhouse/schema/table_change.h"

// ADD COLUMN writes nothing. Rows that are older than a column get their value when they are read,
// from its definition at that moment, and nothing in a schema tells which columns came late.
namespace lockstep::schema::clickhouse {

// Whether the change could give such rows another value in this column of the old table, unless
// the present ones are written first. That goes for an ALIAS that becomes stored too.
bool must_be_written(const Part& column, const TableChange& change);

// A column that must be written, and that the server refuses to write; or null.
const Part* unwritable_column(const TableChange& change);

// The column once its values are written: an ALIAS is MATERIALIZED by then.
Part as_written(Part column);

// Writes the column's values where they are missing, and changes none that is stored.
std::vector<std::string> writing_statements(const Part& column, const Relation& table);

}  // namespace lockstep::schema::clickhouse
