#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::schema::postgres {

// The classes of objects that have privileges.
enum class Securable { none, table, column, sequence, routine, type, schema, large_object };

// Stands for the object's owner, so that privileges compare equal where owners differ.
inline constexpr std::string_view kOwnerRole = "OWNER";

// Pairs of a role and a privilege. The grant option is a privilege of its own: "SELECT*".
using Grants = std::set<std::pair<std::string, std::string>>;

// "TABLES", as in ALTER DEFAULT PRIVILEGES, and back.
std::string_view plural_of(Securable securable);
Securable securable_named(std::string_view plural);

// Privileges as text, "SELECT, UPDATE* TO ann; ALL TO OWNER" or "none", and as SQL. The text is
// empty for those that a new object has.
class Privileges {
 public:
  // `version` is the server's major version, which decides what ALL is.
  Privileges(Securable securable, int version);

  // Default privileges in a schema add to others, and so start from none.
  Privileges starting_empty() const;

  const Grants& initial() const { return initial_; }
  Grants parse(std::string_view text) const;
  std::string format(const Grants& grants) const;

  struct Target {
    std::string object;  // "TABLE public.users".
    std::string column;  // Empty for the whole object.
    std::string owner;   // The role that OWNER stands for.
  };

  std::vector<std::string> revoke(const Grants& grants, const Target& target) const;
  std::vector<std::string> grant(const Grants& grants, const Target& target) const;

 private:
  std::string list(const std::set<std::string>& privileges, std::string_view suffix) const;

  std::set<std::string> all_;
  Grants initial_;
};

Grants without(const Grants& grants, const Grants& others);

// SQL for the text of the aclitem[] `acl`, which Privileges::parse reads. `owner` is a role's oid.
std::string privileges_sql(std::string_view acl, std::string_view owner);

}  // namespace lockstep::schema::postgres
