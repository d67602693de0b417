#include "engines/mysql/schema/ties.h"

#include <algorithm>

#include "base/text.h"
#include "engines/mysql/schema/catalog.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;
using Ids = std::set<std::string>;

bool is_unique(const Object& part) {
  return is_primary(part) || (part.kind == kIndex && part.spec[kIndexKind].starts_with("UNIQUE"));
}
bool is_check(const Object& part) { return part.kind == kCheck; }
bool is_generated(const Object& part) { return part.spec.has(kGenerated); }

class Ties {
 public:
  Ties(const std::string& table, const Changes& changes) : changes_(changes) {
    for (const Side side : {Side::from, Side::to}) {
      for (const Object* part : changes.links(side).children(table)) {
        if (part->kind != kForeignKey && part->kind != kTrigger &&
            changes.action(part->id()) != ChangeAction::kept) {
          changed_.push_back({part, side});
        }
      }
    }
  }

  Ids find() {
    tie_primary_key();
    tie_successors(is_unique);
    tie_successors(is_check);
    tie_serving_indexes();
    tie_inputs();
    tie_generated_columns();
    std::erase_if(ids_,
                  [&](const std::string& id) { return changes_.action(id) == ChangeAction::kept; });
    const bool is_several = ids_.size() > 1 || (!ids_.empty() && changes_.action(*ids_.begin()) ==
                                                                     ChangeAction::rebuilt);
    return is_several ? ids_ : Ids();
  }

 private:
  struct Changed {
    const Object* part;
    Side side;
  };

  // An AUTO_INCREMENT column needs an index at all times, and a primary key keeps its columns NOT
  // NULL.
  void tie_primary_key() {
    for (const auto& [part, side] : changed_) {
      const Snapshot& state = changes_.state(side);
      const auto is_counter = [&](const std::string& id) { return counts(state.at(id)); };
      if (part->kind == kIndex &&
          (is_primary(*part) || std::ranges::any_of(part->needs, is_counter))) {
        ids_.insert(part->id());
        ids_.insert(part->needs.begin(), part->needs.end());
      }
    }
  }

  // A row that came in between a rule and its successor would stay, and the successor would fail.
  void tie_successors(bool (*is_rule)(const Object&)) {
    Ids rules;
    std::set<Side> sides;
    for (const auto& [part, side] : changed_) {
      if (is_rule(*part)) {
        rules.insert(part->id());
        sides.insert(side);
      }
    }
    if (sides.size() > 1) {
      ids_.merge(rules);
    }
  }

  // A foreign key that stays needs an index at all times.
  void tie_serving_indexes() {
    const bool is_needed = std::ranges::any_of(changed_, [&](const Changed& each) {
      return each.part->kind == kIndex &&
             std::ranges::any_of(changes_.links(each.side).dependents(each.part->id()),
                                 [&](const Object* key) {
                                   return key->kind == kForeignKey &&
                                          changes_.action(key->id()) == ChangeAction::kept;
                                 });
    });
    for (const auto& [part, side] : changed_) {
      if (is_needed && part->kind == kIndex) {
        ids_.insert(part->id());
      }
    }
  }

  // A dropped column can go after the statement.
  void tie_inputs() {
    for (const auto& [part, side] : changed_) {
      if (part->kind == kColumn || !ids_.contains(part->id())) {
        continue;
      }
      for (const Object* input : inputs_of(*part, changes_.state(side))) {
        if (changes_.action(input->id()) != ChangeAction::dropped) {
          ids_.insert(input->id());
        }
      }
    }
  }

  // They depend on each other, in their definitions and in their places.
  void tie_generated_columns() {
    const bool is_needed = std::ranges::any_of(changed_, [&](const Changed& each) {
      const std::string id = each.part->id();
      return is_generated(*each.part) && (ids_.contains(id) || is_remade(id, changes_));
    });
    for (const auto& [part, side] : changed_) {
      if (is_needed && is_generated(*part)) {
        ids_.insert(part->id());
      }
    }
  }

  const Changes& changes_;
  std::vector<Changed> changed_;
  Ids ids_;
};

}  // namespace

Links::Objects inputs_of(const Object& part, const Snapshot& state) {
  Links::Objects inputs;
  for (const Token& token :
       tokenize(part.kind == kColumn ? part.spec[kGenerated] : part.spec[kDefinition])) {
    const Object* column = token.kind == Token::Kind::name
                               ? find_column(state, state.at(part.parent), token.value())
                               : nullptr;
    if (column != nullptr) {
      inputs.push_back(column);
    }
  }
  return inputs;
}

bool counts(const Object& column) {
  return Cursor(tokenize(column.spec[kExtra])).skip_past("AUTO_INCREMENT");
}

bool is_primary(const Object& part) {
  return part.kind == kIndex && own_name(part.name) == kPrimary;
}

bool is_remade(const std::string& column_id, const Changes& changes) {
  const Object* from = changes.from().find(column_id);
  const Object* to = changes.to().find(column_id);
  const auto is_virtual = [](const Object* column) {
    return column->spec[kGenerated].ends_with("VIRTUAL");
  };
  return from != nullptr && to != nullptr &&
         (is_virtual(from) != is_virtual(to) || changes.action(column_id) == ChangeAction::rebuilt);
}

void rebuild_users(const Object& column, Changes& changes) {
  for (const Object* part : changes.links(Side::from).children(column.parent)) {
    const Object* wanted = changes.to().find(part->id());
    const bool can_use = part->kind == kIndex || part->kind == kCheck ||
                         (wanted != nullptr && is_generated(*wanted));
    if (can_use && std::ranges::count(inputs_of(*part, changes.from()), &column) > 0) {
      changes.raise(part->id(), ChangeAction::rebuilt, column);
    }
  }
}

std::set<std::string> tied_changes(const std::string& table, const Changes& changes) {
  return Ties(table, changes).find();
}

bool outlives_index(const Object& foreign_key, const Object& index, const Changes& changes) {
  const Object* wanted = changes.to().find(foreign_key.id());
  return index.kind == kIndex && index.parent == foreign_key.parent && wanted != nullptr &&
         std::ranges::any_of(wanted->needs, [&](const std::string& need) {
           return kind_of(need) == kIndex && changes.to().at(need).parent == index.parent;
         });
}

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

}  // namespace lockstep::schema::mysql
