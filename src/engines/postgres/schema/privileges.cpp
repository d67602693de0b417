#include "engines/postgres/schema/privileges.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

struct Class {
  std::string_view plural;
  std::string_view privileges;
};

// In the order of Securable.
constexpr std::array kClasses{
    Class{"", ""},
    Class{"TABLES", "SELECT,INSERT,UPDATE,DELETE,TRUNCATE,REFERENCES,TRIGGER"},
    Class{"", "SELECT,INSERT,UPDATE,REFERENCES"},
    Class{"SEQUENCES", "SELECT,UPDATE,USAGE"},
    Class{"FUNCTIONS", "EXECUTE"},
    Class{"TYPES", "USAGE"},
    Class{"SCHEMAS", "CREATE,USAGE"},
    Class{"LARGE OBJECTS", "SELECT,UPDATE"},
};

struct Held {
  std::set<std::string> plain;
  std::set<std::string> grantable;
};

// A privilege that comes with its grant option is listed once: as grantable, or else as plain.
std::map<std::string, Held> by_role(const Grants& grants, bool grantable_wins) {
  std::map<std::string, Held> roles;
  for (const auto& [role, privilege] : grants) {
    const std::string name(trim_end(privilege, '*'));
    if (name != privilege && (grantable_wins || !grants.contains({role, name}))) {
      roles[role].grantable.insert(name);
    } else if (name == privilege && !(grantable_wins && grants.contains({role, name + '*'}))) {
      roles[role].plain.insert(name);
    }
  }
  return roles;
}

std::string column_of(const Privileges::Target& target) {
  return target.column.empty() ? "" : " (" + target.column + ')';
}

const std::string& role_of(const std::string& role, const Privileges::Target& target) {
  return role == kOwnerRole ? target.owner : role;
}

}  // namespace

std::string_view plural_of(Securable securable) {
  return kClasses.at(static_cast<size_t>(securable)).plural;
}

Securable securable_named(std::string_view plural) {
  const auto* const found = std::ranges::find(kClasses, plural, &Class::plural);
  return found == kClasses.end() ? Securable::none
                                 : static_cast<Securable>(found - kClasses.begin());
}

Privileges::Privileges(Securable securable, int version) {
  for (std::string& name : split_list(kClasses.at(static_cast<size_t>(securable)).privileges)) {
    all_.insert(std::move(name));
  }
  if (securable == Securable::table && version >= 17) {
    all_.insert("MAINTAIN");
  }
  for (const std::string& name : all_) {
    if (securable != Securable::column) {
      initial_.emplace(kOwnerRole, name);
    }
    if (securable == Securable::routine || securable == Securable::type) {
      initial_.emplace("PUBLIC", name);
    }
  }
}

Privileges Privileges::starting_empty() const {
  Privileges copy = *this;
  copy.initial_.clear();
  return copy;
}

Grants Privileges::parse(std::string_view text) const {
  Grants grants = text.empty() ? initial_ : Grants();
  for (const std::string& entry : split_list(text, ";")) {
    const Tokens tokens = tokenize(entry);
    for (size_t i = 0; i + 2 < tokens.size(); ++i) {
      if (!tokens[i].is_name()) {
        continue;
      }
      for (const std::string& name :
           tokens[i].is("ALL") ? all_ : std::set{std::string(tokens[i].text)}) {
        grants.emplace(tokens.back().text, name);
        grants.emplace(tokens.back().text, tokens[i + 1].is("*") ? name + '*' : name);
      }
    }
  }
  return grants;
}

std::string Privileges::list(const std::set<std::string>& privileges,
                             std::string_view suffix) const {
  if (privileges == all_ && all_.size() > 1) {
    return fmt::format("ALL{}", suffix);
  }
  std::vector<std::string> items;
  for (const std::string& privilege : privileges) {
    items.push_back(fmt::format("{}{}", privilege, suffix));
  }
  return join(items, ", ");
}

std::string Privileges::format(const Grants& grants) const {
  if (grants == initial_) {
    return "";
  }
  std::vector<std::string> entries;
  for (const auto& [role, held] : by_role(grants, true)) {
    entries.push_back(fmt::format("{}{}{} TO {}", list(held.plain, ""),
                                  held.plain.empty() || held.grantable.empty() ? "" : ", ",
                                  list(held.grantable, "*"), role));
  }
  return entries.empty() ? "none" : join(entries, "; ");
}

std::vector<std::string> Privileges::revoke(const Grants& grants, const Target& target) const {
  std::vector<std::string> statements;
  for (const auto& [role, held] : by_role(grants, false)) {
    // Whatever the role has passed on goes with its grant option.
    const bool cascades = std::ranges::any_of(grants, [&, &name = role](const auto& each) {
      return each.first == name && each.second.ends_with('*');
    });
    for (const auto* privileges : {&held.plain, &held.grantable}) {
      if (!privileges->empty()) {
        statements.push_back(fmt::format("REVOKE {}{} ON {} FROM {}{}",
                                         privileges == &held.plain ? "" : "GRANT OPTION FOR ",
                                         list(*privileges, column_of(target)), target.object,
                                         role_of(role, target), cascades ? " CASCADE" : ""));
      }
    }
  }
  return statements;
}

std::vector<std::string> Privileges::grant(const Grants& grants, const Target& target) const {
  std::vector<std::string> statements;
  for (const auto& [role, held] : by_role(grants, true)) {
    for (const auto* privileges : {&held.plain, &held.grantable}) {
      if (!privileges->empty()) {
        statements.push_back(fmt::format(
            "GRANT {} ON {} TO {}{}", list(*privileges, column_of(target)), target.object,
            role_of(role, target), privileges == &held.plain ? "" : " WITH GRANT OPTION"));
      }
    }
  }
  return statements;
}

Grants without(const Grants& grants, const Grants& others) {
  Grants rest;
  std::ranges::set_difference(grants, others, std::inserter(rest, rest.end()));
  return rest;
}

std::string privileges_sql(std::string_view acl, std::string_view owner) {
  return fmt::format(R"(CASE WHEN cardinality({0}) = 0 THEN 'none' WHEN {0} IS NOT NULL THEN (
      SELECT string_agg(concat(privilege_type, CASE WHEN is_grantable THEN '*' END, ' TO ',
        CASE grantee WHEN 0 THEN 'PUBLIC' WHEN {1} THEN 'OWNER' ELSE grantee::regrole::text END), ';')
      FROM aclexplode({0})) END AS privileges)",
                     acl, owner);
}

}  // namespace lockstep::schema::postgres
