#pragma once

#include <string>
#include <string_view>

// Canonical forms of SQL that the server printed. They undo only what PostgreSQL itself changes
// when it reads its own output back, or prints differently from one version to the next. All are
// idempotent.
namespace lockstep::schema::postgres {

// Of an expression, or of a definition or statement with expressions in it.
std::string canonical_sql(std::string_view sql);

// Of a view's query.
std::string canonical_query(std::string_view sql);

// Of the default of a column or domain of `type`. A constant loses its cast to that very type.
std::string canonical_default(std::string_view sql, std::string_view type);

// The same for people: only the constant changes.
std::string plain_default(std::string_view sql, std::string_view type);

// Of storage parameters: "b=on, a=1".
std::string canonical_options(std::string_view list);

}  // namespace lockstep::schema::postgres
