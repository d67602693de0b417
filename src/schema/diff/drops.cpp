#include "schema/diff/drops.h"

#include <algorithm>
#include "base/error.h"
#include "schema/diff/renames.h"
#include "schema/diff/unmodelled.h"

namespace lockstep::schema {
namespace {

std::vector<std::string> names_held_by(const Object& object, const Engine& engine) {
  std::vector<std::string> names = engine.handler(object).claims(object);
  if (is_relation_kind(object.kind)) {
    names.push_back(object.name);
  }
  return names;
}

}  // namespace

Links::Objects plain_drops(const Changes& changes) {
  const Engine& engine = changes.engine();
  std::set<std::string> wanted_names;
  Links::Objects drops;
  for (const auto& [id, change] : changes.all()) {
    if (change.action == ChangeAction::created) {
      const std::vector<std::string> names = names_held_by(changes.to().at(id), engine);
      wanted_names.insert(names.begin(), names.end());
    } else if (change.action == ChangeAction::dropped) {
      drops.push_back(&changes.from().at(id));
    }
  }
  std::set<std::string> renamed;
  for (const Rename& rename : renamed_parts(changes)) {
    renamed.insert(make_id(rename.kind, rename.from));
  }
  std::erase_if(drops, [&](const Object* object) {
    const auto is_wanted = [&](const std::string& name) { return wanted_names.contains(name); };
    return changes.action(object->parent) == ChangeAction::dropped ||
           engine.handler(*object).is_property() || renamed.contains(object->id()) ||
           std::ranges::any_of(names_held_by(*object, engine), is_wanted);
  });
  return drops;
}

void refuse_needed_drops(const std::vector<Operation>& operations) {
  for (const Operation& operation : operations) {
    if (operation.type.starts_with("drop_") && operation.hazards.contains(Hazard::data_loss)) {
      throw make_error("DEPENDENCY_BLOCKED",
                       "--no-drops keeps the {} {}, but it stands in the way of its successor; "
                       "rename one of them, or leave it out with --exclude",
                       operation.kind, operation.object);
    }
  }
}

}  // namespace lockstep::schema
