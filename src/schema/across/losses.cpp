#include "schema/across/losses.h"

#include <algorithm>

#include "base/text.h"
#include "schema/across/outline.h"
#include "schema/ddl/cursor.h"
#include "schema/ddl/names.h"

namespace lockstep::schema::across {
namespace {

using Tables = std::map<std::string, TableOutline>;  // By unquoted name.

// The columns of each foreign key of the table.
std::vector<Key> foreign_keys(const Object& table, const Links& links) {
  std::vector<Key> keys;
  for (const Object* part : links.children(table.id())) {
    const Tokens tokens = tokenize(part->spec["definition"], {.name_quotes = "\"`["});
    if (ddl::Cursor cursor(tokens); cursor.accept("FOREIGN KEY")) {
      keys.push_back(ddl::names_in(cursor.take_inside()));
    }
  }
  return keys;
}

Tables outline(const Snapshot& state) {
  const Engine& engine = engine_named(state.engine);
  const Links links(state);
  Tables tables;
  for (const auto& [id, object] : state.objects) {
    // A partition's rows are its parent's.
    if (object.kind == kTable && links.children(id, "partition").empty()) {
      TableOutline& table = tables[replace_all(object.name, "\"", "")] =
          engine.outline(object, state, links);
      table.foreign_keys = foreign_keys(object, links);
    }
  }
  return tables;
}

// "shop." if all of the tables are in that schema, which then stands for the other's database.
std::string sole_schema(const Snapshot& state, const Tables& tables) {
  if (tables.empty() || engine_named(state.engine).default_schema().empty()) {
    return "";
  }
  const std::string& first = tables.begin()->first;
  const std::string prefix = first.substr(0, first.find('.') + 1);
  return tables.rbegin()->first.starts_with(prefix) ? prefix : "";
}

// Engines fold names differently, so another letter case serves where the exact name is absent.
template <typename Items, typename Name>
auto find_named(const Items& items, const std::string& name, Name name_of) {
  const auto exact = std::ranges::find(items, name, name_of);
  return exact != items.end() ? exact : std::ranges::find_if(items, [&](const auto& each) {
    return equal_ignoring_case(std::invoke(name_of, each), name);
  });
}

bool holds(const Key& key, const std::string& name) {
  return find_named(key, name, std::identity()) != key.end();
}

bool implies(const Key& unique, const Key& key) {
  return !unique.empty() &&
         std::ranges::all_of(unique, [&](const std::string& name) { return holds(key, name); });
}

std::string show(const Key& key) { return key.empty() ? "none" : '(' + join(key, ", ") + ')'; }

// Without their schemas, in lower case.
std::set<std::string> relation_names(const Snapshot& state) {
  std::set<std::string> names;
  for (const auto& [id, object] : state.objects) {
    if (object.kind == kTable || object.kind.ends_with("view")) {
      names.insert(to_lower(ddl::own_name(object.name)));
    }
  }
  return names;
}

class Finder {
 public:
  Finder(const Snapshot& source, const Snapshot& target, const CompareOptions& options)
      : engine_(engine_named(source.engine)),
        filter_(options.filter),
        plan_{.engine = source.engine, .target_engine = target.engine} {
    for (const std::string& text : options.renames) {
      const size_t equals = text.find('=');
      renames_[text.substr(0, equals)] = equals == std::string::npos ? "" : text.substr(equals + 1);
    }
    const Tables sources = outline(source);
    const Tables targets = outline(target);
    const size_t source_prefix = sole_schema(source, sources).size();
    const std::string target_prefix = sole_schema(target, targets);
    bool has_compared = false;
    for (const auto& [name, table] : sources) {
      const auto twin =
          find_named(targets, renamed(name, target_prefix + name.substr(source_prefix)),
                     &Tables::value_type::first);
      if (!filter_.includes(engine_, name) || filter_.excludes(engine_, name)) {
        continue;
      }
      has_compared = true;
      if (twin == targets.end()) {
        add("table_missing", kTable, name, Hazard::data_loss, "the target has no such table");
      } else {
        compare(name, table, twin->second);
      }
    }
    if (!has_compared) {
      throw make_error("INVALID_STATE", "the first state has no table to compare");
    }
    note_missing_views(source, target);
  }

  Plan take() {
    for (const auto& [name, new_name] : renames_) {
      if (new_name.empty() || !used_renames_.contains(name)) {
        throw make_error(
            "INVALID_RENAME",
            "--rename: write OLD=NEW with a table or column of the first state, which '{}' is not",
            name);
      }
    }
    return std::move(plan_);
  }

 private:
  std::string renamed(const std::string& name, const std::string& otherwise) {
    used_renames_.insert(name);
    return renames_.contains(name) ? renames_.at(name) : otherwise;
  }

  Operation& add(std::string type, std::string_view kind, std::string name, Hazard hazard,
                 std::string reason) {
    return plan_.operations.emplace_back(Operation{.type = std::move(type),
                                                   .kind = std::string(kind),
                                                   .object = std::move(name),
                                                   .reason = std::move(reason),
                                                   .hazards = {hazard}});
  }

  // No row is lost with a view or a foreign key, so these do not change the verdict.
  void note_missing_views(const Snapshot& source, const Snapshot& target) {
    const std::set<std::string> present = relation_names(target);
    for (const auto& [id, view] : source.objects) {
      if (view.kind.ends_with("view") && filter_.includes(engine_, view.name) &&
          !filter_.excludes(engine_, view.name) &&
          !present.contains(to_lower(ddl::own_name(view.name)))) {
        plan_.notices.push_back({"VIEW_MISSING", "the target has no view " + view.name});
      }
    }
  }

  void note_missing_foreign_keys(const std::string& table, const TableOutline& source,
                                 const TableOutline& target) {
    for (Key key : source.foreign_keys) {
      for (std::string& column : key) {
        column = renamed(table + '.' + column, column);
      }
      const auto is_twin = [&](const Key& other) {
        return implies(key, other) && implies(other, key);
      };
      if (std::ranges::none_of(target.foreign_keys, is_twin)) {
        plan_.notices.push_back(
            {"FOREIGN_KEY_MISSING",
             fmt::format("the target has no foreign key on {} {}", table, show(key))});
      }
    }
  }

  static void show_change(Operation& finding, std::string from, std::string to) {
    finding.from = std::move(from);
    finding.to = std::move(to);
  }

  void compare(const std::string& table, const TableOutline& source, const TableOutline& target) {
    Key filled;
    for (const ColumnOutline& column : source.columns) {
      const std::string name = table + '.' + column.name;
      const auto twin =
          find_named(target.columns, renamed(name, column.name), &ColumnOutline::name);
      if (twin != target.columns.end()) {
        filled.push_back(twin->name);
      }
      if (filter_.excludes(engine_, name)) {
        continue;
      }
      if (twin == target.columns.end()) {
        add("column_missing", kColumn, name, Hazard::data_loss, "the target has no such column")
            .from = column.type;
      } else {
        compare(name, column, *twin, target);
      }
    }
    for (const ColumnOutline& column : target.columns) {
      if (column.not_null && !column.fills_itself && !holds(filled, column.name)) {
        add("column_required", kColumn, table + '.' + column.name, Hazard::may_fail,
            "only the target has it, and it takes neither NULL nor a default")
            .to = column.type;
      }
    }
    compare_keys(table, source, target);
    note_missing_foreign_keys(table, source, target);
  }

  void compare(const std::string& name, const ColumnOutline& source, const ColumnOutline& target,
               const TableOutline& table) {
    if (std::string loss = narrowing(source.holds, target.takes); !loss.empty()) {
      show_change(add("type_narrowed", kColumn, name, Hazard::data_loss, std::move(loss)),
                  source.type, target.type);
    }
    if (target.not_null && !source.not_null) {
      add("null_refused", kColumn, name, Hazard::may_fail,
          "the source allows NULL, and the target does not");
    }
    const auto has_it = [&](const Key& key) { return holds(key, target.name); };
    if (target.ignores_case && !source.ignores_case &&
        source.holds.family == Capacity::Family::text &&
        (has_it(table.primary_key) || std::ranges::any_of(table.unique_keys, has_it))) {
      add("key_ignores_case", kColumn, name, Hazard::may_fail,
          "values that differ only in letter case collide in the target's key");
    }
  }

  void compare_keys(const std::string& table, const TableOutline& source,
                    const TableOutline& target) {
    std::vector<Key> unique{source.primary_key};
    unique.insert(unique.end(), source.unique_keys.begin(), source.unique_keys.end());
    for (Key& key : unique) {
      for (std::string& column : key) {
        column = renamed(table + '.' + column, column);
      }
    }
    const auto is_guaranteed = [&](const Key& key) {
      return std::ranges::any_of(unique, [&](const Key& each) { return implies(each, key); });
    };
    if (unique[0].size() != target.primary_key.size() ||
        (!unique[0].empty() && !implies(unique[0], target.primary_key))) {
      const bool may_collide = !target.primary_key.empty() && !is_guaranteed(target.primary_key);
      Operation& finding = add("primary_key_changed", kTable, table, Hazard::may_fail,
                               may_collide ? "rows that the source keeps apart may collide"
                                           : "rows are identified in another way");
      show_change(finding, show(source.primary_key), show(target.primary_key));
      finding.takes_away = true;
      if (!may_collide) {
        finding.hazards.clear();
      }
    }
    for (const Key& key : target.unique_keys) {
      if (!is_guaranteed(key)) {
        add("unique_key_added", kTable, table, Hazard::may_fail,
            "the source does not keep these columns unique")
            .to = show(key);
      }
    }
  }

  const Engine& engine_;
  const Filter& filter_;
  Plan plan_;
  std::map<std::string, std::string> renames_;
  std::set<std::string> used_renames_;
};

}  // namespace

Plan find_losses(const Snapshot& source, const Snapshot& target, const CompareOptions& options) {
  Plan plan = Finder(source, target, options).take();
  if (!engine_named(source.engine).enforces_types()) {
    plan.notices.push_back({"TYPES_NOT_ENFORCED",
                            "SQLite does not enforce the declared lengths and types, which this "
                            "report takes at their word"});
  }
  return plan;
}

}  // namespace lockstep::schema::across
