#include "engines/postgres/schema/online.h"

#include <algorithm>

#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/hierarchy.h"

namespace lockstep::schema::postgres {
namespace {

bool is_plain_table(const Object* table) {
  return table != nullptr && table->kind == kTable && !table->spec.has("partition_key");
}

bool is_calm(const std::string& id, const Changes& changes) {
  return changes.action(id) < ChangeAction::reshaped;
}

bool keeps_rows_apart(const Object& part) {
  return part.kind == kIndex ? part.spec.has("unique")
                             : part.kind == kConstraint && has_index(part);
}

bool can_be_concurrent(const Object& index, const Changes& changes) {
  const Object* link = link_of(index.parent, changes.to());
  const bool has_plain_index =
      index.kind == kIndex || (index.kind == kConstraint && is_key(index) &&
                               !contains(index.spec[kDefinition], " WITHOUT OVERLAPS"));
  return changes.options().online && has_plain_index && changes.appears(index.id()) &&
         is_plain_table(changes.to().find(index.parent)) && !changes.appears(index.parent) &&
         (link == nullptr || !changes.appears(link->id()));
}

// Which new key stands for which old one cannot be told, so any on the same table may.
bool loses_a_key(const std::string& table, const Changes& changes) {
  return std::ranges::any_of(changes.links(Side::from).children(table), [&](const Object* part) {
    return keeps_rows_apart(*part) && changes.vanishes(part->id()) && !can_go_last(*part, changes);
  });
}

bool loses_a_foreign_key(const std::string& table, const Changes& changes) {
  return std::ranges::any_of(changes.links(Side::from).children(table), [&](const Object* part) {
    return is_foreign_key(*part) && changes.vanishes(part->id());
  });
}

// A view may rely on a key too. Only a foreign key that replaces none can wait.
bool has_waiting_user(const Object& key, const Changes& changes) {
  const auto is_waiting = [&](const Object* user) {
    return is_foreign_key(*user) ? loses_a_foreign_key(user->parent, changes)
                                 : original_of(*user, changes.to()) != &key;
  };
  const Object* original = original_of(key, changes.to());
  return std::ranges::any_of(changes.links(Side::to).dependents(key.id()), is_waiting) ||
         (original != nullptr && has_waiting_user(*original, changes));
}

// A new column can be added ahead if that takes no other change with it.
bool can_be_added_ahead(const Object& column, const Changes& changes) {
  const auto is_self_contained = [&](const Object* part) {
    return part->kind != kIdentity && !part->spec.has(kInherited) &&
           std::ranges::all_of(part->needs, [&](const auto& need) {
             return changes.action(need) == ChangeAction::kept;
           });
  };
  return changes.action(column.id()) == ChangeAction::created &&
         descendants(column.parent, changes.to(), changes.links(Side::to)).empty() &&
         std::ranges::all_of(changes.links(Side::to).family(column), is_self_contained);
}

// The index of a partition also needs its parent's, but only to be attached.
std::vector<std::string> inputs_of(const Object& index) {
  std::vector<std::string> needs = index.needs;
  std::erase_if(needs, [](const std::string& need) {
    return kind_of(need) == kIndex || kind_of(need) == kConstraint;
  });
  return needs;
}

bool can_be_built_ahead(const Object& index, const Changes& changes) {
  return is_calm(index.parent, changes) &&
         std::ranges::all_of(inputs_of(index), [&](const std::string& need) {
           return kind_of(need) == kColumn
                      ? is_calm(need, changes) || can_be_added_ahead(changes.to().at(need), changes)
                      : changes.action(need) == ChangeAction::kept;
         });
}

// A new foreign key takes the oldest index that fits, and that one could then not be dropped.
bool gains_a_referrer(const std::string& table, const Changes& changes) {
  const Links& links = changes.links(Side::to);
  return std::ranges::any_of(links.children(table), [&](const Object* part) {
    return keeps_rows_apart(*part) &&
           std::ranges::any_of(links.dependents(part->id()), [&](const Object* user) {
             return is_foreign_key(*user) && changes.appears(user->id());
           });
  });
}

}  // namespace

Build build_of(const Object& index, const Changes& changes) {
  if (!can_be_concurrent(index, changes)) {
    return Build::blocking;
  }
  if (!keeps_rows_apart(index) ||
      (!loses_a_key(index.parent, changes) && !has_waiting_user(index, changes))) {
    return Build::behind;
  }
  return can_be_built_ahead(index, changes) ? Build::ahead : Build::blocking;
}

bool is_ready_late(const Object& index, const Changes& changes) {
  const auto is_late_copy = [&](const Object* user) {
    return original_of(*user, changes.to()) == &index && is_ready_late(*user, changes);
  };
  return (index.kind == kIndex || index.kind == kConstraint) &&
         (build_of(index, changes) == Build::behind ||
          std::ranges::any_of(changes.links(Side::to).dependents(index.id()), is_late_copy));
}

bool can_go_last(const Object& from, const Changes& changes) {
  const auto stays = [&](const std::string& id) { return is_calm(id, changes); };
  return changes.options().online && from.kind == kIndex &&
         is_plain_table(changes.from().find(from.parent)) && !from.spec.has(kInherited) &&
         !from.spec.has("replica_identity") && stays(from.parent) &&
         link_of(from.parent, changes.to()) == nullptr && std::ranges::all_of(from.needs, stays) &&
         !(from.spec.has("unique") && gains_a_referrer(from.parent, changes));
}

bool is_required_in_transaction(const Object& column, const Changes& changes) {
  const auto requires_it = [&](const Object* user) {
    return keeps_rows_apart(*user) && build_of(*user, changes) == Build::blocking &&
           (user->spec[kDefinition].starts_with("PRIMARY KEY") ||
            user->spec.has("replica_identity"));
  };
  return changes.appears(make_id(kIdentity, column.name)) ||
         std::ranges::any_of(changes.links(Side::to).dependents(column.id()), requires_it);
}

std::string interim_name(const Object& index) { return working_name("new", index); }

bool has_interim_name(const Object& index) {
  return last_part(index.name).starts_with("lockstep_new_");
}

Step& build_ahead(const Object& index, const std::string& definition, Steps& steps) {
  const std::string name = interim_name(index);
  Step& step = steps.add(index, "build_index", kOnlineAhead).signal(built_ahead(index));
  step.wait_for(freed(relation_claim(schema_of(name_of(index.parent)) + '.' + name)));
  for (const std::string& need : inputs_of(index)) {
    if (steps.changes().appears(need)) {
      step.wait_for(ready(need));
    }
  }
  return step.shows("", name)
      .risks({Hazard::may_fail})
      .outside_transaction()
      .sql("CREATE UNIQUE INDEX CONCURRENTLY {} ON {} {}", name, holder_of(index), definition);
}

std::string built_ahead(const Object& index) { return make_id("built_ahead", index.id()); }

}  // namespace lockstep::schema::postgres
