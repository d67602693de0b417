#pragma once

#include <set>
#include <string>
#include <vector>

#include "schema/engine.h"

namespace lockstep::schema {

// --include and --exclude.
struct Filter {
  std::vector<std::string> include;
  std::vector<std::string> exclude;
  std::set<std::string> withheld;  // Ids that are left out whatever the globs say.
  std::string default_schema;      // Globs may leave it out.
  bool no_drops = false;

  // Whether one of the globs fits a name, with or without its quotes, arguments or default schema.
  bool includes(const Engine& engine, std::string_view name) const;
  bool excludes(const Engine& engine, std::string_view name) const;
};

// What the other state has and models cannot declare.
struct Unmanaged {
  std::string kind;  // Of the object, or the name of its attribute.
  std::string object;

  auto operator<=>(const Unmanaged&) const = default;
};

struct Scope {
  std::vector<Unmanaged> unmanaged;
  std::vector<Unmanaged> undropped;  // By --no-drops.
  std::vector<Notice> notices;

  // Objects that are in neither state any more.
  std::vector<std::string> ignored;

  // Objects that one state has taken over from the other, not to compare them.
  std::vector<std::string> carried;
};

// Makes the states agree on all that is not to be compared. Such objects stay in both, so that a
// plan can rebuild them around a change. Throws DEPENDENCY_BLOCKED if one of them uses a table or
// column that `to` lacks.
Scope narrow(const Engine& engine, Snapshot& from, Snapshot& to, const Filter& filter);

}  // namespace lockstep::schema
