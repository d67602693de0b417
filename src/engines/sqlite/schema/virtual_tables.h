#pragma once

#include "schema/diff/steps.h"

// SQLite cannot alter a virtual table, and what it holds depends on its module.
namespace lockstep::schema::sqlite {

inline constexpr std::string_view kRebuildVirtual = "rebuild_virtual_table";

void create_virtual_table(const Object& to, Steps& steps);
void drop_virtual_table(const Object& from, Steps& steps);

// Makes it anew, with its rows where its module gives them back.
void rebuild_virtual_table(const Object& from, const Object& to, Steps& steps);

// Builds again each unchanged full-text index of a table or view whose values or row ids change.
void refill_indexes_of(const Object& content, Steps& steps);

}  // namespace lockstep::schema::sqlite
