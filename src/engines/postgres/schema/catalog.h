#pragma once

#include <string>
#include <string_view>

#include "engines/postgres/client.h"
#include "schema/model/object.h"

namespace lockstep::schema::postgres {

using lockstep::postgres::Client;
using lockstep::postgres::Result;

// Reads a database's schema in one transaction and one round trip.
//
// Each handler's query gives a row for each object:
//   1. its key: "CATALOG/OID" as in pg_depend, with "/NUMBER" for a column; or any unique text
//   2. the key of its schema or parent; a row whose schema or parent is no part of the state is not
//   3. its own quoted name; empty to take the parent's
// Each further column is an attribute, except that `needs` lists keys beyond those in pg_depend.
// Comments are added by key.
// `default_schema`, unless it is empty, takes the place of the database's own search path.
Snapshot read_catalog(Client& client, const std::string& default_schema = "");

// The statement that puts a schema first on the search path, until the transaction ends if
// `is_local`.
std::string search_path_sql(const std::string& default_schema, bool is_local);

// The query for kind, name and definition of all that has no handler.
std::string unmodelled_sql(int version);

// SQL for a text[] of storage parameters, as they are written in WITH (...).
std::string options_sql(std::string_view array);

}  // namespace lockstep::schema::postgres
