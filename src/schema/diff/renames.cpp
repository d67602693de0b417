#include "schema/diff/renames.h"

#include <algorithm>
#include <set>

#include "base/text.h"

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
        from_(from),
        to_(to),
        notices_(notices) {}

  // Returns false if `before` names no table.
  bool add_table(const std::string& before, const std::string& after) {
    const Object* old_table = find(from_, kTable, before);
    const std::string schema = before.substr(0, before.rfind('.') + 1);
    const std::string full = contains(after, ".") ? after : schema + after;
    if (old_table == nullptr) {
      const bool done = is_done(kTable, before, full);
      if (done) {
        renamed_already_.emplace_back(before, full);
      }
      return done;
    }
    add(*old_table, find(to_, kTable, full), after);
    return true;
  }

  void add_column(const std::string& before, const std::string& after) {
    const size_t dot = before.rfind('.');
    std::string old_table = before.substr(0, dot);
    for (const auto& [earlier, now] : renamed_already_) {
      old_table = is_named(earlier, old_table) ? now : old_table;
    }
    std::string new_table = old_table;
    for (const Rename& rename : renames) {
      if (rename.kind == kTable &&
          (is_named(rename.from, old_table) || is_named(rename.to, old_table))) {
        old_table = rename.from;
        new_table = rename.to;
        break;
      }
    }
    const std::string old_name = dot == std::string::npos ? "" : old_table + before.substr(dot);
    const std::string new_name = new_table + '.' + after.substr(after.rfind('.') + 1);
    if (const Object* column = find(from_, kColumn, old_name)) {
      add(*column, find(to_, kColumn, new_name), new_name);
    } else if (!is_done(kColumn, before, new_name)) {
      throw make_error("INVALID_RENAME", "--rename: the first state has no table or column {}",
                       before);
    }
  }

  std::vector<Rename> renames;

 private:
  bool is_named(const std::string& name, const std::string& typed) const {
    return unquoted(name) == unquoted(typed) || prefix_ + unquoted(name) == unquoted(typed);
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
        before.kind == kTable ? after->name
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
      throw make_error("INVALID_RENAME",
                       "--rename: write '{}' as TABLE=NEW_NAME or TABLE.COLUMN=NEW_NAME", text);
    }
    if (!resolver.add_table(sides[0], sides[1])) {
      columns.push_back(std::move(sides));
    }
  }
  for (const auto& sides : columns) {
    resolver.add_column(sides[0], sides[1]);
  }
  return resolver.renames;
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
