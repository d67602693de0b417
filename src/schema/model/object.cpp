#include "schema/model/object.h"

#include <algorithm>

#include "base/error.h"
#include "source/table.h"

namespace lockstep::schema {

std::string make_id(std::string_view kind, std::string_view name) {
  std::string id;
  id.reserve(kind.size() + 1 + name.size());
  id.append(kind).append(" ").append(name);
  return id;
}

std::string_view kind_of(std::string_view id) { return id.substr(0, id.find(' ')); }

std::string_view name_of(std::string_view id) { return id.substr(id.find(' ') + 1); }

Object& Snapshot::add(Object object) {
  std::string id = object.id();
  return objects.insert_or_assign(std::move(id), std::move(object)).first->second;
}

const Object* Snapshot::find(std::string_view id) const {
  const auto found = objects.find(id);
  return found == objects.end() ? nullptr : &found->second;
}

const Object& Snapshot::at(std::string_view id) const {
  if (const Object* object = find(id)) {
    return *object;
  }
  throw make_error("SNAPSHOT_DAMAGED", "the state refers to '{}', which it does not hold", id);
}

Links::Links(const Snapshot& snapshot) {
  for (const auto& [id, object] : snapshot.objects) {
    if (!object.parent.empty()) {
      children_[object.parent].push_back(&object);
    }
    for (const std::string& need : object.needs) {
      dependents_[need].push_back(&object);
    }
  }
}

const Links::Objects& Links::find(const Index& index, std::string_view id) {
  static const Objects none;
  const auto found = index.find(id);
  return found == index.end() ? none : found->second;
}

Links::Objects Links::children(std::string_view id, std::string_view kind) const {
  Objects found = children(id);
  std::erase_if(found, [&](const Object* child) { return child->kind != kind; });
  return found;
}

Links::Objects Links::family(const Object& object) const {
  Objects found{&object};
  for (size_t i = 0; i < found.size(); ++i) {
    const Objects& more = children(found[i]->id());
    found.insert(found.end(), more.begin(), more.end());
  }
  return found;
}

bool is_history_table(std::string_view name) {
  constexpr std::string_view kOfSequence = "_id_seq";
  name.remove_suffix(name.ends_with(kOfSequence) ? kOfSequence.size() : 0);
  return is_own_table(std::string(name)) || name == "alembic_version";
}

}  // namespace lockstep::schema
