#pragma once

#include "engines/clickhouse/schema/syntax/relation.h"

// The pieces of CREATE and ALTER. A function that returns text returns the canonical form.
namespace lockstep::schema::clickhouse {

// The settings of a session that change what a definition means.
struct Dialect {
  bool flatten_nested = true;
  bool nullable_by_default = false;

  void apply(const Settings& settings);
};

// clauses.cpp
Texts read_key(Cursor& in);
std::string read_ttl(Cursor& in);
std::vector<Expression> read_codecs(Cursor& in);  // (Delta, ZSTD(3))
std::string read_default(Cursor& in);
std::string read_index(Cursor& in);
std::string read_projection(Cursor& in);
std::string read_constraint(Cursor& in);
std::string read_refresh(Cursor& in);
Settings parse_settings(std::string_view text);
std::string settings_text(const Settings& settings);

// dictionary.cpp
std::string read_attributes(Cursor& in);  // With their brackets.
std::string read_source(Cursor& in);
std::string read_options(Cursor& in);  // Of LAYOUT or RANGE.
std::string read_lifetime(Cursor& in);
void read_dictionary(Cursor& in, Spec& spec);

// elements.cpp
// A Nested column becomes several, as on the server.
std::vector<Part> read_column(Cursor& in, const Dialect& dialect, Texts& primary_key);
Part read_part(Cursor& in, std::string_view kind);  // An index, projection or constraint.
void read_elements(Cursor& in, const Dialect& dialect, Relation& table);

// creation.cpp: what follows the name in CREATE. A table may take its structure from another.
struct Creation {
  Relation relation;
  std::string like;
};
Creation read_creation(Cursor& in, std::string_view kind, std::string name, const Dialect& dialect);
void read_security(Cursor& in, Spec& spec);

// alteration.cpp: what follows the name in ALTER TABLE. Returns false if it changes only rows.
bool apply_alteration(Cursor& in, const Dialect& dialect, Relation& relation);

}  // namespace lockstep::schema::clickhouse
