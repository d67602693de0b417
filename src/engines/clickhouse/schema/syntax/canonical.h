#pragma once

#include "engines/clickhouse/schema/syntax/relation.h"

namespace lockstep::schema::clickhouse {

// The form to compare, of an object of any kind. `name` is that of a table or view, without quotes.
Spec canonical(std::string_view kind, std::string_view name, const Spec& spec);

inline Spec canonical(const Part& part) { return canonical(part.kind, "", part.spec); }
inline Spec canonical(const Relation& whole) {
  return canonical(whole.kind, whole.name, whole.spec);
}

// A table's sort key and primary key, each of which is the other unless both are stated.
Texts sort_key(const Spec& table);
Texts primary_key(const Spec& table);

}  // namespace lockstep::schema::clickhouse
