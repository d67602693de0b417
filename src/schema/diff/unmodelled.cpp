#include "schema/diff/unmodelled.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include "base/text.h"
#include "schema/states/rejections.h"

namespace lockstep::schema {
namespace {

using Status = UnmodelledFinding::Status;

constexpr std::array<std::string_view, 6> kRelationKinds{
    kTable, "view", "materialized_view", "foreign_table", "dictionary", "sequence"};

// Unlike an object's name, an unmodelled one's may have the default schema.
std::string_view object_name(const Engine& engine, std::string_view name) {
  const std::string prefix = fmt::format("{}.", engine.default_schema());
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

// The ids that a relation of its name could have; none unless it is a relation.
std::vector<std::string> relation_ids(const Engine& engine, const Unmodelled& unread) {
  std::vector<std::string> ids;
  if (is_relation_kind(unread.kind)) {
    for (const std::string_view kind : kRelationKinds) {
      ids.push_back(make_id(kind, object_name(engine, unread.name)));
    }
  }
  return ids;
}

bool is_half_read(const Engine& engine, const Unmodelled& unread, const Filter& filter) {
  return std::ranges::any_of(relation_ids(engine, unread),
                             [&](const std::string& id) { return filter.withheld.contains(id); });
}

const Unmodelled* find_unmodelled(const Snapshot& state, const UnmodelledFinding& finding) {
  const auto found =
      std::ranges::lower_bound(state.unmodelled, Unmodelled{finding.kind, finding.object, ""});
  const bool is_there = found != state.unmodelled.end() && found->kind == finding.kind &&
                        found->name == finding.object;
  return is_there ? &*found : nullptr;
}

// Scratch cannot tell this one, since its copy of the first state lacks most unmodelled objects.
bool goes_with_its_holder(const Engine& engine, const UnmodelledFinding& finding,
                          const Plan& plan) {
  const std::string_view name = object_name(engine, finding.object);
  return std::ranges::any_of(plan.operations, [&](const Operation& operation) {
    return operation.type == "drop_" + operation.kind &&
           (name == operation.object || name.starts_with(operation.object + '.'));
  });
}

void demote(const Snapshot& older, Snapshot& newer) {
  for (const Unmodelled& each : older.unmodelled) {
    const std::string id = make_id(each.kind, each.name);
    if (const Object* object = newer.find(id); object != nullptr && object->spec.has(kLegacy)) {
      newer.unmodelled.push_back({each.kind, each.name, object->spec[kLegacy]});
      std::erase_if(newer.objects, [&](const auto& entry) {
        const Object& part = entry.second;
        return entry.first == id || part.parent == id ||
               (part.kind.starts_with(each.kind + '_') && std::ranges::count(part.needs, id) > 0);
      });
      for (auto& [user_id, user] : newer.objects) {
        std::erase(user.needs, id);
      }
    }
  }
  std::ranges::sort(newer.unmodelled);
}

void require_unmodelled(const Object& object, const Snapshot& from) {
  for (const std::string& id : split(object.spec[kRequires], '\n')) {
    if (!id.empty() &&
        find_unmodelled(from, {std::string(kind_of(id)), std::string(name_of(id)), {}}) ==
            nullptr &&
        from.find(id) == nullptr) {
      throw make_error("DEPENDENCY_MISSING",
                       "{} needs the {} {}, which a plan cannot create; create that by hand first, "
                       "or leave {} out with --exclude",
                       object.id(), replace_all(kind_of(id), "_", " "), name_of(id), object.name);
    }
  }
}

// The operation that makes the object may be that of its parent.
void mark_as_failing(const Object& object, const std::string& why, const Snapshot& state,
                     std::vector<Operation>& operations) {
  for (const Object* at = &object; at != nullptr; at = state.find(at->parent)) {
    const auto found = std::ranges::find_if(operations, [&](const Operation& each) {
      return each.kind == at->kind && each.object == at->name;
    });
    if (found != operations.end()) {
      found->block(why);
      return;
    }
  }
}

}  // namespace

bool is_relation_kind(std::string_view kind) {
  return std::ranges::count(kRelationKinds, kind) > 0;
}

void match_older_snapshot(Snapshot& from, Snapshot& to) {
  demote(from, to);
  demote(to, from);
}

void check_needs(const Changes& changes, std::vector<Operation>& operations) {
  for (const auto& [id, change] : changes.all()) {
    if (const Object* old = changes.from().find(id);
        changes.vanishes(id) && old->spec.has(kUsedBy)) {
      mark_as_failing(*old,
                      fmt::format("the {} uses it, and must first be dropped by hand",
                                  replace_all(split(old->spec[kUsedBy], '\n').front(), "_", " ")),
                      changes.from(), operations);
    }
    const Object* object = changes.to().find(id);
    if (object == nullptr) {
      continue;
    }
    require_unmodelled(*object, changes.from());
    for (const std::string& need : object->needs) {
      if (changes.to().find(need) == nullptr) {
        mark_as_failing(*object, fmt::format("it needs {}, which the filter leaves out", need),
                        changes.to(), operations);
      }
    }
  }
}

std::set<std::string> half_read_relations(const Engine& engine, const Snapshot& from,
                                          const Snapshot& to) {
  std::set<std::string> ids;
  for (const auto& [state, other] : {std::pair(&from, &to), std::pair(&to, &from)}) {
    for (const Unmodelled& each : state->unmodelled) {
      for (const std::string& id : relation_ids(engine, each)) {
        if (other->find(id) != nullptr) {
          ids.insert(id);
        }
      }
    }
  }
  return ids;
}

void compare_unmodelled(const Engine& engine, const Snapshot& from, const Snapshot& to,
                        const Filter& filter, Plan& plan) {
  std::map<std::pair<std::string, std::string>, std::array<const Unmodelled*, 2>> pairs;
  for (const Unmodelled& each : from.unmodelled) {
    pairs[{each.kind, each.name}][0] = &each;
  }
  for (const Unmodelled& each : to.unmodelled) {
    pairs[{each.kind, each.name}][1] = &each;
  }
  for (const auto& [key, sides] : pairs) {
    const auto& [kind, name] = key;
    const auto [before, after] = sides;
    if (!filter.includes(engine, name) || filter.excludes(engine, name)) {
      continue;
    }
    const Unmodelled& either = after != nullptr ? *after : *before;
    const bool is_in_both = before != nullptr && after != nullptr;
    if (is_in_both && *before == *after) {
      plan.unmodelled.push_back({kind, name, Status::same});
    } else if (kind.starts_with(kRejected)) {
      plan.unmodelled.push_back(
          {kind.substr(kRejected.size()), name, Status::rejected, reason_of(either)});
    } else if (is_in_both || is_half_read(engine, either, filter)) {
      plan.unmodelled.push_back({kind, name, Status::different});
    } else if (from.from_models != to.from_models && (before == nullptr ? from : to).from_models) {
      plan.unmanaged.push_back({kind, name});
    } else {
      plan.unmodelled.push_back(
          {kind, name, after == nullptr ? Status::only_in_from : Status::only_in_to});
    }
  }
}

std::vector<std::string> unmodelled_left(const Engine& engine, const Plan& plan,
                                         const Snapshot& reached, const Snapshot& wanted) {
  const auto is_settled = [&](const UnmodelledFinding& finding) {
    if (finding.status == Status::only_in_from) {
      return goes_with_its_holder(engine, finding, plan);
    }
    const Unmodelled* got = find_unmodelled(reached, finding);
    const Unmodelled* asked = find_unmodelled(wanted, finding);
    return finding.status == Status::same || (got != nullptr && asked != nullptr && *got == *asked);
  };
  std::vector<std::string> left;
  for (const UnmodelledFinding& finding : plan.unmodelled) {
    if (!is_settled(finding)) {
      left.push_back(make_id(finding.kind, finding.object));
    }
  }
  return left;
}

}  // namespace lockstep::schema
