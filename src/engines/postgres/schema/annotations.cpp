#include "engines/postgres/schema/annotations.h"

#include <algorithm>

#include "engines/postgres/client.h"
#include "engines/postgres/schema/online.h"

namespace lockstep::schema::postgres {
namespace {

// What an object may hold, and what it is sure to hold. They differ for a new object, since the
// default privileges that apply are those of whoever runs the plan.
struct Holdings {
  Grants possible;
  Grants certain;
};

Holdings holdings_when_new(const Handler& handler, const Object& to, const Privileges& privileges,
                           const Changes& changes) {
  Holdings held{privileges.initial(), privileges.initial()};
  const std::string prefix = make_id(kDefaultPrivileges, "");
  const std::string& name = to.kind == kIdentity ? to.spec["sequence"] : to.name;
  const auto& objects = changes.from().objects;
  for (auto at = objects.lower_bound(prefix); at != objects.end() && at->first.starts_with(prefix);
       ++at) {
    const Spec& rule = at->second.spec;
    if (rule["on"] != plural_of(handler.traits().securable) ||
        (rule.has("schema") && rule["schema"] != schema_of(name))) {
      continue;
    }
    const Grants given = privileges.parse(rule["grants"]);
    held.possible.insert(given.begin(), given.end());
    if (!rule.has("schema")) {
      held.certain = without(held.certain, without(held.certain, given));
    }
  }
  return held;
}

void erase_role(Grants& grants, const std::string& role) {
  std::erase_if(grants, [&](const auto& grant) { return grant.first == role; });
}

void append(std::vector<std::string>& statements, const std::vector<std::string>& more) {
  statements.insert(statements.end(), more.begin(), more.end());
}

// Revoking on a table also revokes on its columns.
void restore_column_grants(const Object& table, const Grants& revoked, Privileges::Target target,
                           const Changes& changes, Step& step) {
  const Privileges privileges(Securable::column, version_of(changes.from()));
  for (const Object* column : changes.links(Side::to).children(table.id())) {
    const Grants wanted = privileges.parse(column->spec[kPrivileges]);
    if (wanted != without(wanted, revoked)) {
      target.column = last_part(column->name);
      append(step.operation.sql, privileges.grant(wanted, target));
      step.wait_for(ready(column->id()));
    }
  }
}

void set_privileges(const Handler& handler, const Object* from, const Object& to, Steps& steps) {
  const Changes& changes = steps.changes();
  const Securable securable = handler.traits().securable;
  const std::string before = from != nullptr ? from->spec[kPrivileges] : "";
  if (securable == Securable::none || (from != nullptr && before == to.spec[kPrivileges]) ||
      (changes.to().from_models && !to.spec.has(kPrivileges))) {
    return;
  }
  const Privileges privileges(securable, version_of(changes.from()));
  Holdings held = from != nullptr ? Holdings{privileges.parse(before), privileges.parse(before)}
                                  : holdings_when_new(handler, to, privileges, changes);
  Grants wanted = privileges.parse(to.spec[kPrivileges]);
  Privileges::Target target = handler.grant_target(to);
  target.owner = from != nullptr && !changes.options().owners
                     ? from->spec[kOwner]
                     : or_else(planned_owner(to, changes), "CURRENT_USER");
  // A grant to a role shows as the owner's privileges in a state where that role is the owner.
  erase_role(wanted, target.owner);
  erase_role(held.possible, from != nullptr ? to.spec[kOwner] : target.owner);

  const Grants revoked = without(held.possible, wanted);
  std::vector<std::string> sql = privileges.revoke(revoked, target);
  append(sql, privileges.grant(without(wanted, held.certain), target));
  if (sql.empty()) {
    return;
  }
  Step& step = steps.follow(to, "set_privileges", handler.traits().phase).wait_for(owned(to.id()));
  step.shows(from != nullptr ? or_else(before, "default") : "",
             or_else(to.spec[kPrivileges], "default"));
  step.operation.sql = std::move(sql);
  step.operation.takes_away = from != nullptr && !revoked.empty();
  if (securable == Securable::table) {
    restore_column_grants(to, revoked, target, changes, step);
  }
}

void set_owner(const Handler& handler, const Object* from, const Object& to, Steps& steps) {
  const Changes& changes = steps.changes();
  const std::string owner = planned_owner(to, changes);
  if (owner.empty() || to.kind == kIdentity || (from != nullptr && from->spec[kOwner] == owner)) {
    return;
  }
  Step& step = steps.follow(to, "set_owner", handler.traits().phase).signal(owned(to.id()));
  step.shows(from != nullptr ? from->spec[kOwner] : "", owner);
  // The sequence of a column changes hands with the table, and refuses to do so alone.
  const std::string link = make_id(kSequenceLink, to.name);
  if (to.kind == kSequence && changes.from().find(link) != nullptr) {
    const std::string table = leading_parts(changes.from().at(link).spec["column"]);
    step.wait_for(freed(link)).wait_for(owned(make_id(kTable, for_display(table))));
  }
  step.sql("ALTER {} OWNER TO {}", handler.reference(to), owner);
}

// A comment must not pull a concurrent build into the middle of the transaction.
Phase comment_phase(const Handler& handler, const Object& to, const Changes& changes) {
  const auto is_late = [&](const std::string& id) {
    return changes.appears(id) && is_ready_late(changes.to().at(id), changes);
  };
  return is_late(to.id()) || std::ranges::any_of(to.needs, is_late) ? kOnlineKeys
                                                                    : handler.traits().phase;
}

}  // namespace

void annotate(const Handler& handler, const Object* from, const Object& to, Steps& steps) {
  set_owner(handler, from, to, steps);
  set_privileges(handler, from, to, steps);
  const std::string before = from != nullptr ? from->spec[kComment] : "";
  if (const std::string& after = to.spec[kComment]; before != after) {
    steps
        .follow(to, after.empty() ? "drop_comment" : "set_comment",
                comment_phase(handler, to, steps.changes()))
        .shows(before, after)
        .sql("COMMENT ON {} IS {}", handler.reference(to), text_or_null(after));
  }
}

std::string planned_owner(const Object& to, const Changes& changes) {
  if (changes.options().owners) {
    return to.spec[kOwner];
  }
  const Object* from = changes.from().find(to.id());
  if (from == nullptr) {
    return "";
  }
  // These two own whatever a file or a model gives to nobody, and need not exist elsewhere.
  const std::string& owner = from->spec[kOwner];
  return owner == "postgres" || owner == changes.from().settings["loaded_by"] ? "" : owner;
}

std::string owned(std::string_view id) { return make_id("owned", id); }

std::string text_or_null(const std::string& text) {
  return text.empty() ? "NULL" : lockstep::postgres::quote_text(text);
}

}  // namespace lockstep::schema::postgres
