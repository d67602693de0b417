#include "schema/diff/steps.h"

#include <algorithm>

namespace lockstep::schema {

std::string ready(std::string_view id) { return make_id("ready", id); }
std::string released(std::string_view id) { return make_id("released", id); }
std::string freed(std::string_view name) { return make_id("freed", name); }

Step& Step::shows(std::string from, std::string to) {
  operation.from = std::move(from);
  operation.to = std::move(to);
  return *this;
}

Step& Step::risks(const std::set<Hazard>& hazards) {
  operation.hazards.insert(hazards.begin(), hazards.end());
  return *this;
}

Step& Step::takes_away() {
  operation.takes_away = true;
  return *this;
}

Step& Step::outside_transaction() {
  operation.transactional = false;
  return *this;
}

Step& Step::signal(std::string event) {
  signals.insert(std::move(event));
  return *this;
}

Step& Step::wait_for(std::string event) {
  waits.insert(std::move(event));
  return *this;
}

Step& Steps::add(const Object& object, std::string type, int phase) {
  Step& step = steps_.emplace_back();
  step.operation = {.type = std::move(type), .kind = object.kind, .object = object.name};
  step.phase = phase;
  step.rank = object.name;
  const auto change = changes_.all().find(object.id());
  if (change != changes_.all().end() && !change->second.cause.empty()) {
    step.operation.reason = "because of the change to " + change->second.cause;
  }
  return step;
}

Links::Objects Steps::covered_by(const Object& object, Side side) const {
  Links::Objects covered{&object};
  for (size_t i = 0; i < covered.size(); ++i) {
    for (const Object* child : changes_.links(side).children(covered[i]->id())) {
      if (changes_.is_folded(*child, side)) {
        covered.push_back(child);
      }
    }
  }
  return covered;
}

Step& Steps::create(const Object& to, std::string type, int phase) {
  Step& step = add(to, std::move(type), phase).wait_for(ready(to.parent));
  for (const Object* object : covered_by(to, Side::to)) {
    step.signal(ready(object->id())).wait_for(freed(object->id()));
    for (const std::string& need : object->needs) {
      step.wait_for(ready(need));
    }
    for (const std::string& claim : changes_.engine().handler(*object).claims(*object)) {
      step.wait_for(freed(claim));
    }
  }
  return step;
}

Step& Steps::drop(const Object& from, std::string type, int phase) {
  Step& step = add(from, std::move(type), phase).signal(released(from.parent));
  step.operation.takes_away = changes_.action(from.id()) == ChangeAction::dropped;
  const Links::Objects covered = covered_by(from, Side::from);
  for (const Object* object : covered) {
    step.signal(freed(object->id())).wait_for(released(object->id()));
    for (const std::string& need : object->needs) {
      step.signal(released(need));
    }
    for (const std::string& claim : changes_.engine().handler(*object).claims(*object)) {
      step.signal(freed(claim));
    }
  }
  return step;
}

Step& Steps::queue(const Object& object, Step& step) {
  int& count = queued_[object.id()];
  step.wait_for(fmt::format("queued {} {}", count, object.id()));
  return step.signal(fmt::format("queued {} {}", ++count, object.id()));
}

Step& Steps::alter(const Object& from, const Object& to, std::string type, int phase) {
  const std::string id = to.id();
  Step& step = queue(to, add(to, std::move(type), phase)).signal(ready(id));
  step.wait_for(ready(to.parent));
  if (changes_.action(id) == ChangeAction::reshaped) {
    step.wait_for(released(id));
  }
  for (const std::string& need : to.needs) {
    step.wait_for(ready(need));
  }
  for (const std::string& need : from.needs) {
    if (!std::ranges::binary_search(to.needs, need)) {
      step.signal(released(need));
    }
  }
  return step;
}

Step& Steps::follow(const Object& to, std::string type, int phase) {
  return add(to, std::move(type), phase).wait_for(ready(to.id())).wait_for(ready(to.parent));
}

void ParentPlannedHandler::create(const Object& to, Steps& steps) const {
  steps.parents_to_alter.insert(to.parent);
}

void ParentPlannedHandler::alter(const Object& /*from*/, const Object& to, Steps& steps) const {
  steps.parents_to_alter.insert(to.parent);
}

void ParentPlannedHandler::drop(const Object& from, Steps& steps) const {
  steps.parents_to_alter.insert(from.parent);
}

std::vector<Operation> emit(const Changes& changes) {
  Steps steps(changes);
  for (const auto& [id, change] : changes.all()) {
    const Object* from = changes.from().find(id);
    const Object* to = changes.to().find(id);
    const Handler& handler = changes.engine().handler(from != nullptr ? *from : *to);
    if (change.action < ChangeAction::rebuilt) {
      handler.alter(*from, *to, steps);
      continue;
    }
    if (from != nullptr && !changes.is_folded(*from, Side::from)) {
      handler.drop(*from, steps);
    }
    if (to != nullptr) {
      if (!changes.is_folded(*to, Side::to)) {
        handler.create(*to, steps);
      }
      handler.complete(*to, steps);
    }
  }
  for (const std::string& id : steps.parents_to_alter) {
    if (changes.action(id) == ChangeAction::kept) {
      const Object& to = changes.to().at(id);
      changes.engine().handler(to).alter(changes.from().at(id), to, steps);
    }
  }
  return order(steps.all());
}

}  // namespace lockstep::schema
