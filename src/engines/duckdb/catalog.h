#pragma once

#include "engines/duckdb/client.h"
#include "engines/duckdb/dialect.h"

namespace lockstep::duckdb {

Catalog list_tables(const Client& client, const std::string& schema);

Table describe(const Client& client, const Dialect& dialect, const Relation& relation);

}  // namespace lockstep::duckdb
