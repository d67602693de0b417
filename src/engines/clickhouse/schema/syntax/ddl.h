#pragma once

#include "engines/clickhouse/schema/syntax/relation.h"

namespace lockstep::schema::clickhouse {

// What follows a part's name.
std::string definition_of(const Part& part);

// A column's attribute with its keyword: "CODEC(ZSTD(3))". Empty if the column lacks it.
std::string clause_of(const Part& column, Attribute attribute);

std::string create_statement(const Relation& relation, bool or_replace = false);
std::string security_clause(const Spec& view);

// Whether the server would split the column unless told otherwise.
bool is_nested(const Part& part);

}  // namespace lockstep::schema::clickhouse
