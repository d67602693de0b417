#include "engines/postgres/schema/hierarchy.h"

#include <algorithm>

namespace lockstep::schema::postgres {

const Object* link_of(std::string_view table_id, const Snapshot& state) {
  const Object* partition = state.find(make_id(kPartition, name_of(table_id)));
  return partition != nullptr ? partition : state.find(make_id(kInheritance, name_of(table_id)));
}

const Object* partitioned_parent(const Object& table, const Snapshot& state) {
  const Object* link = state.find(make_id(kPartition, table.name));
  return link == nullptr ? nullptr : state.find(make_id(kTable, for_display(link->spec["of"])));
}

Links::Objects lineage(const Object& table, const Snapshot& state) {
  Links::Objects tables;
  for (const Object* at = &table; at != nullptr && std::ranges::find(tables, at) == tables.end();
       at = partitioned_parent(*at, state)) {
    tables.push_back(at);
  }
  return tables;
}

Links::Objects descendants(std::string_view table_id, const Snapshot& state, const Links& links) {
  Links::Objects found;
  const auto add_below = [&](std::string_view id) {
    for (const Object* link : links.dependents(id)) {
      const Object* table = state.find(link->parent);
      if (link->kind == kPartition ||
          (link->kind == kInheritance && std::ranges::find(found, table) == found.end())) {
        found.push_back(table);
      }
    }
  };
  add_below(table_id);
  // The bound is for damaged snapshots.
  for (size_t i = 0; i < std::min(found.size(), state.objects.size()); ++i) {
    add_below(found[i]->id());
  }
  return found;
}

bool stays_linked(std::string_view table_id, const Changes& changes) {
  const Object* link = link_of(table_id, changes.from());
  return link != nullptr && !changes.vanishes(link->id());
}

const Object* original_of(const Object& part, const Snapshot& state) {
  if (!part.spec.has(kInherited)) {
    return nullptr;
  }
  for (const std::string& need : part.needs) {
    const Object* other = state.find(need);
    if (other != nullptr && kind_of(other->parent) == kTable && other->parent != part.parent &&
        (other->kind == kColumn) == (part.kind == kColumn)) {
      return other;
    }
  }
  return nullptr;
}

bool arrives_from_parent(const Object& part, const Changes& changes) {
  const Object* link = link_of(part.parent, changes.to());
  return link != nullptr && part.spec.has(kInherited) &&
         (!changes.appears(link->id()) || changes.is_folded(*link, Side::to));
}

std::string_view only_for_heirs(std::string_view table_id, const Changes& changes) {
  const Links::Objects& users = changes.links(Side::from).dependents(table_id);
  return std::ranges::find(users, kInheritance, &Object::kind) != users.end() ? "ONLY " : "";
}

Step* drop_part(const Object& from, std::string type, Phase phase, Steps& steps) {
  const Changes& changes = steps.changes();
  Step& release = steps.drop(from, type, phase);
  const Object* link = link_of(from.parent, changes.from());
  const Object* original = original_of(from, changes.from());
  if (original == nullptr || !stays_linked(from.parent, changes)) {
    return link == nullptr ? &release : &release.wait_for(freed(link->id()));
  }
  // The original goes once nothing uses any copy, and the copies are gone only after that.
  Step& after = steps.add(from, std::move(type), phase).wait_for(freed(original->id()));
  after.operation.takes_away = release.operation.takes_away;
  std::erase_if(release.signals, [&](const std::string& event) {
    return event.starts_with(freed("")) && after.signals.insert(event).second;
  });
  return link->kind == kPartition ? nullptr : &after;
}

void escalate_to_original(const Object& from, Changes& changes) {
  const Object* original = original_of(from, changes.from());
  if (original != nullptr && stays_linked(from.parent, changes)) {
    changes.raise(original->id(), ChangeAction::rebuilt, from);
  }
}

void wait_for_parents(const Object& link, const Changes& changes, Step& step) {
  for (const std::string& table : link.needs) {
    for (const Object* part : changes.links(Side::from).children(table)) {
      step.wait_for(freed(part->id()));
    }
    for (const Object* column : changes.links(Side::to).children(table, kColumn)) {
      step.wait_for(ready(column->id()));
    }
  }
}

}  // namespace lockstep::schema::postgres
