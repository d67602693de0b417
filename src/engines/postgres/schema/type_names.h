#pragma once

#include <set>
#include <string>
#include <string_view>

#include "schema/model/object.h"
#include "schema/model/operation.h"

namespace lockstep::schema::postgres {

struct TypeName {
  std::string base;      // The short name: varchar, timestamptz, public.mood.
  std::string modifier;  // What stands in parentheses.
  bool is_array = false;

  bool is_integer() const;
  bool is_number() const;
  bool is_string() const;
};

// `type` is spelled as the server prints it, or canonically.
TypeName parse_type(std::string_view type);

// varchar(255) for character varying(255).
std::string canonical_type(std::string_view type);

// How stored values get from one type to another.
struct Conversion {
  std::string expression;  // For USING; empty where PostgreSQL converts on assignment.
  // Where the server would alter a value without a word: what each row must meet first, and the
  // fault's name.
  std::string check;
  std::string_view fault;
  std::set<Hazard> hazards;
};

// Whether a conversion rounds, by what each state's own domains stand for.
bool rounds_values(std::string_view from, const Snapshot& source, std::string_view to,
                   const Snapshot& target);

// Never cuts a string short: a value that does not fit is an error. `target` holds the domains
// that `to` may name. With `redefined`, a type of the same name is another type.
Conversion convert(std::string_view column, std::string_view from, std::string_view to,
                   const Snapshot& target, bool redefined);

}  // namespace lockstep::schema::postgres
