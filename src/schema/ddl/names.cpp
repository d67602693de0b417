#include "schema/ddl/names.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace lockstep::schema::ddl {
namespace {

using Names = std::map<std::string, std::string>;

bool is_named_after_parent(const Object& object) {
  return !object.parent.empty() &&
         object.name.starts_with(std::string(name_of(object.parent)) + '.');
}

Names spellings(const Snapshot& from, const Snapshot& to,
                std::initializer_list<std::string_view> case_blind) {
  Names unmatched;
  for (const auto& [id, object] : from.objects) {
    if (std::ranges::count(case_blind, object.kind) > 0 && to.find(id) == nullptr) {
      unmatched[to_lower(id)] = object.name;
    }
  }
  Names names;
  for (const auto& [id, object] : to.objects) {
    const auto found = unmatched.find(to_lower(id));
    if (found != unmatched.end() && from.find(id) == nullptr &&
        (!is_named_after_parent(object) ||
         from.at(make_id(object.kind, found->second)).parent == object.parent)) {
      names[id] = found->second;
    }
  }
  return names;
}

// Made-up names end in a number, which says only in what order the objects were made.
std::string unused_name(const Object& object, const Snapshot& from, const Snapshot& to,
                        const std::set<std::string>& taken) {
  const size_t digits = object.name.find_last_of("0123456789") + 1;
  const size_t stem = object.name.find_last_not_of("0123456789", digits - 1) + 1;
  for (int number = 1;; ++number) {
    std::string name =
        std::string(object.name).replace(stem, digits - stem, std::to_string(number));
    const std::string id = make_id(object.kind, name);
    if (from.find(id) == nullptr && to.find(id) == nullptr && !taken.contains(id)) {
      return name;
    }
  }
}

Names pair_unnamed(const Engine& engine, const Snapshot& from, const Snapshot& to) {
  Names names;
  std::set<std::string> taken;
  Links::Objects unpaired;
  for (const auto& [id, object] : to.objects) {
    if (!object.spec.has(kUnnamed) || from.find(object.parent) == nullptr) {
      continue;
    }
    const Handler& handler = engine.handler(object);
    const Spec wanted = handler.canonicalize(object, to);
    const Links::Objects candidates = parts_of(from, from.at(object.parent), object.kind);
    const auto twin = std::ranges::find_if(candidates, [&](const Object* each) {
      const bool is_free =
          each->spec.has(kUnnamed) || (to.from_models && to.find(each->id()) == nullptr);
      return is_free && !taken.contains(each->id()) && handler.canonicalize(*each, from) == wanted;
    });
    if (twin == candidates.end()) {
      unpaired.push_back(&object);
    } else {
      taken.insert((*twin)->id());
      names[id] = (*twin)->name;
    }
  }
  for (const Object* object : unpaired) {
    if (from.find(object->id()) != nullptr) {
      const std::string& name = names[object->id()] = unused_name(*object, from, to, taken);
      taken.insert(make_id(object->kind, name));
    }
  }
  std::erase_if(names, [](const auto& entry) { return name_of(entry.first) == entry.second; });
  return names;
}

void erase_unmet_defaults(Snapshot& models, const Snapshot& other) {
  for (auto& [id, object] : models.objects) {
    if (object.spec.has(kOptionalDefault)) {
      if (const Object* met = other.find(id); met != nullptr && !met->spec.has(kDefault)) {
        object.spec.erase(kDefault);
      }
      object.spec.erase(kOptionalDefault);
    }
  }
}

}  // namespace

std::string display(std::string_view name) {
  const bool is_plain = !name.empty() && std::ranges::all_of(name, [](char c) {
    return is_digit(c) || is_letter(c) || c == '_';
  });
  return is_plain ? std::string(name) : enclose(name, '"');
}

std::string own_name(std::string_view name) {
  const Tokens parts = tokenize(name, {});
  return parts.empty() ? "" : parts.back().value();
}

Object part_of(const Object& table, std::string_view kind, std::string_view name) {
  return {
      .kind = std::string(kind), .name = table.name + '.' + display(name), .parent = table.id()};
}

Links::Objects parts_of(const Snapshot& state, const Object& table, std::string_view kind) {
  const std::string prefix = make_id(kind, table.name + '.');
  Links::Objects parts;
  for (auto at = state.objects.lower_bound(prefix);
       at != state.objects.end() && at->first.starts_with(prefix); ++at) {
    parts.push_back(&at->second);
  }
  return parts;
}

Links::Objects columns_of(const Snapshot& state, const Object& table) {
  Links::Objects columns = parts_of(state, table, kColumn);
  std::ranges::stable_sort(columns, {}, [](const Object* column) {
    return parse_integer(column->spec[kPosition]).value_or(0);
  });
  return columns;
}

const Object* find_column(const Snapshot& state, const Object& table, std::string_view name) {
  const Object wanted = part_of(table, kColumn, name);
  if (const Object* exact = state.find(wanted.id())) {
    return exact;
  }
  for (const Object* column : parts_of(state, table, kColumn)) {
    if (equal_ignoring_case(column->name, wanted.name)) {
      return column;
    }
  }
  return nullptr;
}

void relabel(Snapshot& state, const Names& names) {
  if (names.empty()) {
    return;
  }
  Names all = names;
  for (const auto& [id, object] : state.objects) {
    if (const auto parent = names.find(object.parent);
        parent != names.end() && is_named_after_parent(object)) {
      all.try_emplace(id, parent->second + object.name.substr(name_of(object.parent).size()));
    }
  }
  const auto follow = [&](std::string& id) {
    if (const auto found = all.find(id); found != all.end()) {
      id = make_id(kind_of(id), found->second);
    }
  };
  for (auto& [id, object] : std::exchange(state.objects, {})) {
    if (const auto found = all.find(id); found != all.end()) {
      object.name = found->second;
    }
    follow(object.parent);
    std::ranges::for_each(object.needs, follow);
    std::ranges::sort(object.needs);
    state.add(std::move(object));
  }
}

void reconcile(const Engine& engine, Snapshot& from, Snapshot& to,
               std::initializer_list<std::string_view> case_blind) {
  relabel(to, spellings(from, to, case_blind));
  relabel(to, spellings(from, to, case_blind));  // The parts of tables that were just matched.
  relabel(to, pair_unnamed(engine, from, to));
  erase_unmet_defaults(to, from);
  erase_unmet_defaults(from, to);
}

}  // namespace lockstep::schema::ddl
