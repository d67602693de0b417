#include "engines/mysql/schema/foreign_keys.h"

#include <algorithm>
#include "base/error.h"
#include "base/text.h"
#include "engines/mysql/schema/alteration.h"
#include "engines/mysql/schema/catalog.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

// Whether a foreign key that goes can stay until the new ones of its table are added.
bool awaits_successor(const Object& foreign_key, const Changes& changes) {
  const auto is_kept = [&](const std::string& id) {
    return changes.action(id) == ChangeAction::kept;
  };
  if (!is_kept(foreign_key.parent) || !std::ranges::all_of(foreign_key.needs, is_kept)) {
    return false;
  }
  // The names of foreign keys are unique in the whole database.
  const std::string prefix = make_id(kForeignKey, "");
  bool has_successor = false;
  for (auto at = changes.all().lower_bound(prefix);
       at != changes.all().end() && at->first.starts_with(prefix); ++at) {
    const Object* added = changes.to().find(at->first);
    if (added != nullptr && added->parent == foreign_key.parent) {
      has_successor = true;
    } else if (added != nullptr &&
               equal_ignoring_case(own_name(added->name), own_name(foreign_key.name))) {
      return false;
    }
  }
  return has_successor;
}

// The names of foreign keys are unique in the whole database.
bool shares_its_name(const Object& key, const Changes& changes) {
  const std::string prefix = make_id(kForeignKey, "");
  const std::string name = to_lower(key.name.substr(name_of(key.parent).size()));
  for (auto at = changes.all().lower_bound(prefix);
       at != changes.all().end() && at->first.starts_with(prefix); ++at) {
    if (at->first != key.id() && to_lower(at->first).ends_with(name)) {
      return true;
    }
  }
  return false;
}

bool is_independent(const Object& key, const Changes& changes) {
  const Snapshot& state =
      changes.state(changes.action(key.id()) == ChangeAction::created ? Side::to : Side::from);
  const auto is_settled = [&](const std::string& need) {
    return need != key.parent &&
           (state.at(need).parent == key.parent || changes.action(need) == ChangeAction::kept ||
            changes.action(kind_of(need) == kTable ? need : state.at(need).parent) ==
                ChangeAction::created);
  };
  return changes.action(key.id()) >= ChangeAction::created &&
         changes.action(key.parent) == ChangeAction::kept &&
         std::ranges::all_of(key.needs,
                             [&](const std::string& need) {
                               return state.find(need) != nullptr && is_settled(need);
                             }) &&
         !shares_its_name(key, changes);
}

// No statement can drop a foreign key and add one of the same name, so another name bridges the
// gap.
Clause replace_foreign_key(const Object& from, const Object& to, const Changes& changes) {
  Object interim = part_of(changes.to().at(to.parent), kForeignKey, "lockstep_interim");
  interim.spec = to.spec;
  Clause clause = clause_of(nullptr, &to, changes);
  clause.type = "replace_foreign_key";
  clause.from = from.spec[kDefinition];
  clause.sequel = clause_of(&interim, nullptr, changes).sql + ", " + clause.sql;
  clause.sql =
      clause_of(&from, nullptr, changes).sql + ", " + clause_of(nullptr, &interim, changes).sql;
  return clause;
}

}  // namespace

// Checking the rows against a new key blocks writers, which the table's other changes need not.
bool joins_its_table(const Object& key, const Changes& changes) {
  if (changes.action(key.id()) == ChangeAction::created) {
    return is_independent(key, changes) && !changes.options().online;
  }
  const auto comes_later = [&](const Object* other) {
    return changes.appears(other->id()) && (changes.action(other->id()) == ChangeAction::rebuilt ||
                                            !joins_its_table(*other, changes));
  };
  return is_independent(key, changes) &&
         !(awaits_successor(key, changes) &&
           std::ranges::any_of(changes.links(Side::to).children(key.parent, kForeignKey),
                               comes_later));
}

void change_foreign_key(const Object* from, const Object* to, Steps& steps) {
  const Changes& changes = steps.changes();
  const Object& key = to != nullptr ? *to : *from;
  const Object* old = changes.from().find(key.id());
  const bool stays = old != nullptr && awaits_successor(*old, changes);
  const bool is_rebuilt = changes.action(key.id()) == ChangeAction::rebuilt;
  if (to != nullptr) {
    emit_alteration(
        {stays ? replace_foreign_key(*old, *to, changes) : clause_of(nullptr, to, changes)},
        add_foreign_keys, steps);
  } else if (!is_rebuilt) {
    emit_alteration({clause_of(from, nullptr, changes)},
                    stays ? drop_replaced_foreign_keys : drop_foreign_keys, steps);
  } else if (!stays && changes.options().online) {
    throw make_error(
        "NOT_ONLINE",
        "the server cannot make this change under foreign key {}, and nothing would "
        "enforce the key until it is added again; stop writers, and plan without --online",
        key.name);
  } else if (!stays) {
    emit_alteration({clause_of(from, nullptr, changes)}, drop_foreign_keys, steps)
        .takes_away()
        .operation.add_reason(
            "stop writers first, since nothing enforces the key until it is added again");
  }
}

bool outlives_index(const Object& foreign_key, const Object& index, const Changes& changes) {
  const Object* wanted = changes.to().find(foreign_key.id());
  return index.kind == kIndex && index.parent == foreign_key.parent && wanted != nullptr &&
         std::ranges::any_of(wanted->needs, [&](const std::string& need) {
           return kind_of(need) == kIndex && changes.to().at(need).parent == index.parent;
         });
}

}  // namespace lockstep::schema::mysql
