#include "schema/diff/renames.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "schema/diff/default_schema.h"
#include "sql/lexer.h"

namespace lockstep::schema {
namespace {

std::string unquoted(std::string_view name) { return replace_all(name, "\"", ""); }

std::string local_name(const Object& column) {
  return column.name.substr(std::min(column.name.size(), name_of(column.parent).size() + 1));
}

class Resolver {
 public:
  Resolver(const Engine& engine, const Snapshot& from, const Snapshot& to,
           std::vector<Notice>& notices)
      : prefix_(std::string(engine.default_schema()) + '.'),
        own_prefix_(unquoted(default_schema_of(from, to)) + '.'),
        from_(from),
        to_(to),
        notices_(notices) {}

  // Returns false if `before` names no object of the kind.
  bool add_whole(std::string_view kind, const std::string& before, const std::string& after) {
    const Object* old_object = find(from_, kind, before);
    const std::string schema = before.substr(0, before.rfind('.') + 1);
    const std::string full = contains(after, ".") ? after : schema + after;
    if (old_object == nullptr) {
      const bool done = is_done(kind, before, full);
      if (done) {
        renamed_already_.emplace_back(before, full);
      }
      return done;
    }
    add(*old_object, find(to_, kind, full), after);
    return true;
  }

  // Returns false if `before` does not start with the name of an enum. A label may hold dots.
  bool add_label(const std::string& before, const std::string& after) {
    for (size_t dot = 0; (dot = before.find('.', dot + 1)) != std::string::npos;) {
      const auto [old_name, new_name] = names_of(kEnum, before.substr(0, dot));
      const Object* old_type = find(from_, kEnum, old_name);
      const Object* new_type = find(to_, kEnum, new_name);
      if (old_type != nullptr && new_type != nullptr) {
        add_label(*old_type, before.substr(dot + 1), *new_type, after);
        return true;
      }
    }
    return false;
  }

  // Such a part is renamed unasked if only its name differs, and is otherwise made anew.
  bool is_index_or_constraint(const std::string& before, const std::string& after) const {
    const auto has = [&](const Snapshot& state, const std::string& typed) {
      return std::ranges::any_of(state.objects, [&](const auto& entry) {
        const Object& part = entry.second;
        return !part.parent.empty() && part.kind != kColumn && part.name != name_of(part.parent) &&
               kind_of(part.parent) != kColumn &&
               ('.' + unquoted(part.name)).ends_with('.' + unquoted(typed));
      });
    };
    return (has(from_, before) || has(from_, after)) && has(to_, after) &&
           find(from_, kColumn, before) == nullptr;
  }

  void add_column(const std::string& before, const std::string& after) {
    const size_t dot = before.rfind('.');
    const auto [old_table, new_table] = names_of(kTable, before.substr(0, dot));
    const std::string old_name = dot == std::string::npos ? "" : old_table + before.substr(dot);
    const std::string new_name = new_table + '.' + after.substr(after.rfind('.') + 1);
    if (const Object* column = find(from_, kColumn, old_name)) {
      add(*column, find(to_, kColumn, new_name), new_name);
    } else if (!is_done(kColumn, before, new_name)) {
      throw make_error("INVALID_RENAME", "--rename: the first state has nothing named {}", before);
    }
  }

  std::vector<Rename> renames;

 private:
  bool is_named(const std::string& name, const std::string& typed) const {
    return unquoted(name) == unquoted(typed) || prefix_ + unquoted(name) == unquoted(typed) ||
           unquoted(name) == own_prefix_ + unquoted(typed);
  }

  // What a table or an enum is called in the two states. It may be typed by either name.
  std::pair<std::string, std::string> names_of(std::string_view kind, std::string typed) const {
    for (const auto& [earlier, now] : renamed_already_) {
      typed = is_named(earlier, typed) ? now : typed;
    }
    for (const Rename& rename : renames) {
      if (rename.kind == kind && (is_named(rename.from, typed) || is_named(rename.to, typed))) {
        return {rename.from, rename.to};
      }
    }
    return {typed, typed};
  }

  void add_label(const Object& old_type, const std::string& before, const Object& new_type,
                 const std::string& after) {
    const auto has = [](const Object& type, const std::string& label) {
      return std::ranges::count(tokenize(type.spec["labels"], {}), enclose(label, '\''),
                                &Token::text) > 0;
    };
    if (has(old_type, before) && !has(old_type, after) && has(new_type, after)) {
      renames.push_back({std::string(kEnumLabel), old_type.name + '.' + enclose(before, '\''),
                         new_type.name + '.' + enclose(after, '\'')});
    } else if (!has(old_type, before) && has(old_type, after) && has(new_type, after)) {
      notices_.push_back(
          {"RENAME_NOT_NEEDED",
           fmt::format("both states have the label {} already, and the first has no {}", after,
                       before)});
    } else {
      throw make_error("INVALID_RENAME",
                       "--rename: {} must have the label '{}' and not '{}' in the first state, and "
                       "'{}' in the second",
                       old_type.name, before, after, after);
    }
  }

  const Object* find(const Snapshot& state, std::string_view kind, const std::string& typed) const {
    if (const Object* exact = state.find(make_id(kind, typed))) {
      return exact;
    }
    for (const auto& [id, object] : state.objects) {
      if (object.kind == kind && is_named(object.name, typed)) {
        return &object;
      }
    }
    return nullptr;
  }

  bool is_done(std::string_view kind, const std::string& before, const std::string& after) {
    if (find(from_, kind, after) == nullptr || find(to_, kind, after) == nullptr) {
      return false;
    }
    notices_.push_back(
        {"RENAME_NOT_NEEDED",
         fmt::format("both states have {} already, and the first has no {}", after, before)});
    return true;
  }

  void add(const Object& before, const Object* after, const std::string& typed) {
    if (after == nullptr) {
      throw make_error("INVALID_RENAME", "--rename: the second state has no {} {}", before.kind,
                       typed);
    }
    const std::string taken =
        before.parent.empty() ? after->name
                              : fmt::format("{}.{}", name_of(before.parent), local_name(*after));
    const bool is_repeated = std::ranges::any_of(renames, [&](const Rename& other) {
      return other.kind == before.kind && (other.from == before.name || other.to == after->name);
    });
    if (is_repeated || from_.find(make_id(before.kind, taken)) != nullptr) {
      throw make_error("INVALID_RENAME",
                       "--rename: {} cannot become {}: that name is taken, or one of the two is "
                       "renamed twice",
                       before.name, after->name);
    }
    renames.push_back({before.kind, before.name, after->name});
  }

  std::string prefix_;
  std::string own_prefix_;
  const Snapshot& from_;
  const Snapshot& to_;
  std::vector<Notice>& notices_;
  std::vector<std::pair<std::string, std::string>> renamed_already_;
};

// Equal for objects that look like one another under another name.
std::string likeness(const Changes& changes, const Object& object, Side side) {
  if (object.kind == kColumn) {
    return object.parent + '\n' + object.spec[kType];
  }
  std::string columns;
  for (const Object* column : changes.links(side).children(object.id(), kColumn)) {
    columns += local_name(*column) + '\n';
  }
  return columns;
}

}  // namespace

std::vector<Rename> resolve_renames(const Engine& engine, const std::vector<std::string>& declared,
                                    const Snapshot& from, const Snapshot& to,
                                    std::vector<Notice>& notices) {
  Resolver resolver(engine, from, to, notices);
  std::vector<std::vector<std::string>> columns;
  for (const std::string& text : declared) {
    std::vector<std::string> sides = split(text, '=');
    if (sides.size() != 2 || sides[0].empty() || sides[1].empty()) {
      throw make_error(
          "INVALID_RENAME",
          "--rename: write '{}' as TABLE=NEW_NAME, TABLE.COLUMN=NEW_NAME or TYPE.LABEL=NEW_LABEL",
          text);
    }
    const auto names_whole = [&](std::string_view kind) {
      return resolver.add_whole(kind, sides[0], sides[1]);
    };
    if (!names_whole(kTable) && std::ranges::none_of(engine.renamable_kinds(), names_whole)) {
      columns.push_back(std::move(sides));
    }
  }
  for (const auto& sides : columns) {
    if (!resolver.add_label(sides[0], sides[1]) &&
        !resolver.is_index_or_constraint(sides[0], sides[1])) {
      resolver.add_column(sides[0], sides[1]);
    }
  }
  return resolver.renames;
}

std::vector<Rename> renamed_parts(const Changes& changes) {
  std::multimap<std::string, const Object*> created;
  std::vector<std::pair<std::string, const Object*>> dropped;
  for (const auto& [id, change] : changes.all()) {
    const Snapshot& state =
        changes.state(change.action == ChangeAction::created ? Side::to : Side::from);
    const Object& part = state.at(id);
    if (change.action < ChangeAction::created ||
        changes.action(part.parent) >= ChangeAction::rebuilt) {
      continue;
    }
    if (const std::string form = changes.engine().handler(part).likeness(part, state);
        !form.empty()) {
      std::string key = fmt::format("{}\n{}\n{}", part.parent, part.kind, form);
      change.action == ChangeAction::created ? void(created.emplace(std::move(key), &part))
                                             : void(dropped.emplace_back(std::move(key), &part));
    }
  }
  std::vector<Rename> renames;
  for (const auto& [key, before] : dropped) {
    if (const auto twin = created.lower_bound(key); twin != created.end() && twin->first == key) {
      renames.push_back({before->kind, before->name, twin->second->name});
      created.erase(twin);
    }
  }
  return renames;
}

std::vector<Notice> rename_hints(const Changes& changes) {
  const auto candidates = [&](ChangeAction action, Side side) {
    std::multimap<std::string, const Object*> found;
    for (const auto& [id, change] : changes.all()) {
      if (change.action == action && (kind_of(id) == kTable || kind_of(id) == kColumn)) {
        const Object& object = changes.state(side).at(id);
        if (changes.action(object.parent) != action) {
          found.emplace(likeness(changes, object, side), &object);
        }
      }
    }
    return found;
  };
  auto created = candidates(ChangeAction::created, Side::to);
  std::vector<Notice> hints;
  for (const auto& [key, before] : candidates(ChangeAction::dropped, Side::from)) {
    const auto similar = created.lower_bound(key);
    if (similar == created.end() || similar->first != key) {
      continue;
    }
    const Object& after = *similar->second;
    hints.push_back({"POSSIBLE_RENAME",
                     fmt::format("{} is dropped and the similar {} is added; if that is a rename, "
                                 "keep its data with --rename {}={}",
                                 before->id(), after.name, before->name,
                                 after.kind == kTable ? after.name : local_name(after))});
    created.erase(similar);
  }
  return hints;
}

}  // namespace lockstep::schema
