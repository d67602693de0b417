#include "schema/diff/changes.h"

namespace lockstep::schema {

Changes::Changes(const Engine& engine, const Snapshot& from, const Snapshot& to,
                 PlanOptions options)
    : engine_(engine), from_(from), to_(to), options_(std::move(options)) {
  compare();
  for (; !unpropagated_.empty(); unpropagated_.pop_front()) {
    propagate(*unpropagated_.front());
  }
}

void Changes::compare() {
  const auto record = [&](const std::string& id, const Object& object, ChangeAction action) {
    if (action != ChangeAction::kept) {
      changes_.emplace_hint(changes_.end(), id, Change{.action = action});
    }
    if (action >= ChangeAction::reshaped && action != ChangeAction::created) {
      unpropagated_.push_back(&object);
    }
  };
  auto next = to_.objects.begin();
  for (const auto& [id, before] : from_.objects) {
    for (; next != to_.objects.end() && next->first < id; ++next) {
      record(next->first, next->second, ChangeAction::created);
    }
    if (next == to_.objects.end() || next->first != id) {
      record(id, before, ChangeAction::dropped);
      continue;
    }
    const Object& after = (next++)->second;
    if (before.parent != after.parent) {
      record(id, before, ChangeAction::rebuilt);
    } else if (!differences(before, after).empty()) {
      record(id, before, engine_.handler(before).diff(before, after, *this));
    }
  }
  for (; next != to_.objects.end(); ++next) {
    record(next->first, next->second, ChangeAction::created);
  }
}

void Changes::propagate(const Object& cause) {
  const std::string id = cause.id();
  const auto react = [&](const Object& object) {
    return action(object.id()) >= ChangeAction::rebuilt
               ? ChangeAction::kept
               : engine_.handler(object).react(object, cause, *this);
  };
  engine_.handler(cause).escalate(cause, *this);
  for (const Object* child : links(Side::from).children(id)) {
    raise(child->id(), vanishes(id) ? ChangeAction::rebuilt : react(*child), cause);
  }
  for (const Object* dependent : links(Side::from).dependents(id)) {
    raise(dependent->id(), react(*dependent), cause);
  }
}

void Changes::raise(const std::string& id, ChangeAction action, const Object& cause) {
  if (action <= this->action(id)) {
    return;
  }
  const auto root = changes_.find(cause.id());
  const bool is_root = root == changes_.end() || root->second.cause.empty();
  changes_[id] = {.action = action, .cause = is_root ? cause.id() : root->second.cause};
  if (action >= ChangeAction::reshaped) {
    unpropagated_.push_back(&from_.at(id));
  }
}

const Links& Changes::links(Side side) const {
  std::optional<Links>& links = side == Side::from ? from_links_ : to_links_;
  return links ? *links : links.emplace(state(side));
}

ChangeAction Changes::action(std::string_view id) const {
  const auto found = changes_.find(id);
  return found == changes_.end() ? ChangeAction::kept : found->second.action;
}

bool Changes::appears(std::string_view id) const {
  const ChangeAction found = action(id);
  return found == ChangeAction::created || found == ChangeAction::rebuilt;
}

bool Changes::vanishes(std::string_view id) const {
  const ChangeAction found = action(id);
  return found == ChangeAction::dropped || found == ChangeAction::rebuilt;
}

bool Changes::is_folded(const Object& object, Side side) const {
  return (side == Side::from ? vanishes(object.parent) : appears(object.parent)) &&
         engine_.handler(object).is_folded(object, side, *this);
}

Attributes Changes::differences(const Object& from, const Object& to) const {
  if (from.spec == to.spec) {
    return {};
  }
  const Handler& handler = engine_.handler(from);
  const Spec before = handler.canonicalize(from, from_);
  const Spec after = handler.canonicalize(to, to_);
  Attributes names;
  for (const Spec* spec : {&before, &after}) {
    for (const auto& [name, value] : *spec) {
      if (before[name] != after[name] && (name != kOwner || options_.owners) && name != kRequires &&
          name != kUsedBy && name != kStated && name != kLegacy && name != kUnnamed) {
        names.insert(name);
      }
    }
  }
  return names;
}

bool Changes::differs(const Object& from, const Object& to, Attribute attribute) const {
  return differences(from, to).contains(attribute);
}

}  // namespace lockstep::schema
