#include "schema/diff/unmodelled.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace lockstep::schema {
namespace {

using Status = UnmodelledFinding::Status;

// On every engine, these share one namespace.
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
  if (std::ranges::count(kRelationKinds, unread.kind) > 0) {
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

}  // namespace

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
    if (before != nullptr && after != nullptr) {
      plan.unmodelled.push_back({kind, name, *before == *after ? Status::same : Status::different});
    } else if (is_half_read(engine, before != nullptr ? *before : *after, filter)) {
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
