#include "engines/clickhouse/schema/handlers.h"

#include <algorithm>

#include "base/text.h"
#include "engines/clickhouse/schema/syntax/canonical.h"
#include "engines/clickhouse/schema/syntax/ddl.h"
#include "engines/clickhouse/schema/table_change.h"
#include "schema/diff/steps.h"

namespace lockstep::schema::clickhouse {
namespace {

// A materialized view goes first, since every insert runs it. Other things go last, once nothing
// uses them.
enum Phase { drop_feeds, tables, readers, drop_columns, drop_rest };

std::string name_claim(const std::string& shown) { return make_id("relation", shown); }

Relation relation_in(const Changes& changes, Side side, const Object& object) {
  return relation_of(object, changes.links(side));
}

TableChange table_change(const Changes& changes, const std::string& id) {
  return {relation_in(changes, Side::from, changes.from().at(id)),
          relation_in(changes, Side::to, changes.to().at(id)),
          {changes.from(), changes.to()}};
}

// Unlike Steps::alter, this releases nothing: the phases put the drops behind it.
Step& add_change(const Object& to, std::string type, Phase phase, Steps& steps) {
  Step& step = steps.add(to, std::move(type), phase).signal(ready(to.id()));
  for (const std::string& need : to.needs) {
    step.wait_for(ready(need));
  }
  return step;
}

// A column, index, projection or constraint. Views react to a change of one through its table.
class PartHandler : public ParentPlannedHandler {
 public:
  Spec canonicalize(const Object& object, const Snapshot& /*state*/) const override {
    return canonical(object.kind, "", object.spec);
  }
  ChangeAction diff(const Object& /*from*/, const Object& /*to*/,
                    const Changes& /*changes*/) const override {
    return ChangeAction::reshaped;
  }
  void escalate(const Object& from, Changes& changes) const override {
    changes.raise(from.parent, ChangeAction::reshaped, from);
  }
};

// Tables, views and dictionaries, which share one namespace. None needs to react to what it uses,
// since the server finds that by name each time.
class RelationHandler : public Handler {
 public:
  Spec canonicalize(const Object& object, const Snapshot& /*state*/) const override {
    return canonical(object.kind, plain_name(object.name), object.spec);
  }

  std::vector<std::string> claims(const Object& object) const override {
    return {name_claim(object.name)};
  }

  void create(const Object& to, Steps& steps) const override {
    steps.create(to, "create_" + to.kind, to.kind == kTable ? tables : readers)
        .sql("{}", create_statement(relation_in(steps.changes(), Side::to, to)));
  }

  void drop(const Object& from, Steps& steps) const override {
    const Relation relation{.name = plain_name(from.name), .spec = from.spec};
    const bool is_feed = from.kind == kMaterializedView;
    Step& step = steps.drop(from, "drop_" + from.kind, is_feed ? drop_feeds : drop_rest);
    // Without SYNC, a replicated table holds on to its path in Keeper for minutes.
    step.sql("DROP {} {}{}", is_feed ? "VIEW" : to_upper(from.kind), sql_name(relation.name),
             relation.stores_rows() ? " SYNC" : "");
    if (relation.stores_rows()) {
      step.risks({Hazard::data_loss});
    }
  }

  Undeclared undeclared(const Object& object, const Snapshot& /*state*/,
                        const Snapshot& models) const override {
    const auto is_declared = [&](std::string_view kind) {
      return models.find(make_id(kind, object.name)) != nullptr;
    };
    return object.kind == kTable ||
                   std::ranges::any_of(std::array{kTable, kView, kMaterializedView, kDictionary},
                                       is_declared)
               ? Undeclared::difference
               : Undeclared::unmanaged;
  }
};

class TableHandler : public RelationHandler {
 public:
  ChangeAction diff(const Object& /*from*/, const Object& /*to*/,
                    const Changes& /*changes*/) const override {
    return ChangeAction::reshaped;
  }

  void alter(const Object& /*from*/, const Object& to, Steps& steps) const override {
    const Changes& changes = steps.changes();
    TablePlan plan = plan_table(table_change(changes, to.id()), changes.options().online);
    const auto chain = [&](Step& step, Operation& operation) {
      step.operation = std::move(operation);
      steps.queue(to, step).wait_for(
          freed(name_claim(shown_name(rebuild_name(plain_name(to.name))))));
    };
    for (Operation& operation : plan.early) {
      chain(add_change(to, "", tables, steps), operation);
    }
    for (Operation& operation : plan.late) {
      chain(steps.add(to, "", drop_columns), operation);
    }
  }
};

class DictionaryHandler : public RelationHandler {
 public:
  void alter(const Object& from, const Object& to, Steps& steps) const override {
    Texts before;
    Texts after;
    for (const std::string& attribute : steps.changes().differences(from, to)) {
      before.push_back(attribute + ' ' + from.spec[attribute]);
      after.push_back(attribute + ' ' + to.spec[attribute]);
    }
    add_change(to, "replace_dictionary", readers, steps)
        .shows(join(before, ", "), join(after, ", "))
        .sql("{}", create_statement(relation_in(steps.changes(), Side::to, to), true));
  }
};

// The server works out a view's columns unless they are stated, so they count only if both are.
Attributes view_changes(const Object& from, const Object& to, const Changes& changes) {
  Attributes changed = changes.differences(from, to);
  if (!from.spec.has("columns") || !to.spec.has("columns")) {
    changed.erase({"columns"});
  }
  if (!to.spec.has(kOwner)) {
    changed.erase({kOwner});
  }
  if (setting_changes({.spec = from.spec}, {.spec = to.spec}, {changes.from(), changes.to()})
          .empty()) {
    changed.erase({"settings"});
  }
  return changed;
}

class ViewHandler : public RelationHandler {
 public:
  ChangeAction diff(const Object& from, const Object& to, const Changes& changes) const override {
    const Attributes changed = view_changes(from, to, changes);
    return changed.empty()                                            ? ChangeAction::kept
           : changed.contains("query") || changed.contains("columns") ? ChangeAction::reshaped
                                                                      : ChangeAction::altered;
  }

  // A view keeps the columns and types that it had when it was made, and casts to them.
  ChangeAction react(const Object& from, const Object& cause,
                     const Changes& changes) const override {
    const Object& to = changes.to().at(from.id());
    if (changes.action(cause.id()) != ChangeAction::reshaped ||
        (from.spec.has("columns") && to.spec.has("columns"))) {
      return ChangeAction::kept;
    }
    if (cause.kind != kTable) {
      return ChangeAction::reshaped;
    }
    const TableChange change = table_change(changes, cause.id());
    const Names used = mentions(from.spec["query"]);
    const bool uses_all = used.contains("*");
    const bool is_stale =
        (uses_all && cause.spec["columns"] != changes.to().at(cause.id()).spec["columns"]) ||
        std::ranges::any_of(change.columns, [&](const auto& column) {
          return column.second.contains(kType) && (uses_all || used.contains(column.first));
        });
    return is_stale ? ChangeAction::reshaped : ChangeAction::kept;
  }

  void alter(const Object& from, const Object& to, Steps& steps) const override {
    Step& step = add_change(to, "replace_view", readers, steps);
    step.sql("{}", create_statement(relation_in(steps.changes(), Side::to, to), true));
    if (steps.changes().differs(from, to, "query")) {
      step.shows(from.spec["query"], to.spec["query"]);
    }
  }
};

// Each refresh of such a view replaces all the rows of a table that outlives the view.
bool overwrites_target(const Object& view) {
  return view.spec.has("refresh") && view.spec.has("to") && !view.spec.has("append");
}

// Whether a new view overwrites a table whose rows were not its predecessor's to replace.
bool overwrites_rows(const Object& view, const Changes& changes) {
  if (!overwrites_target(view)) {
    return false;
  }
  const Object* before = changes.from().find(view.id());
  if (before != nullptr && overwrites_target(*before) && !changes.differs(*before, view, "to")) {
    return changes.differs(*before, view, "query");
  }
  const std::string target = read_whole(view.spec["to"], [](Cursor& in) { return in.relation(); });
  return changes.action(make_id(kTable, target)) != ChangeAction::created;
}

class MaterializedViewHandler : public RelationHandler {
 public:
  void create(const Object& to, Steps& steps) const override {
    const Changes& changes = steps.changes();
    Relation view = relation_in(changes, Side::to, to);
    Step& step = steps.create(to, "create_" + to.kind, readers);
    const bool is_rebuilt = changes.action(to.id()) == ChangeAction::rebuilt;
    if (is_rebuilt && to.spec.has("append") && to.spec.has("to")) {
      view.spec.set("start", "EMPTY");  // A refresh out of turn would add its rows a second time.
    }
    if (overwrites_rows(to, changes)) {
      step.risks({Hazard::data_loss}).operation.reason =
          "without APPEND, each refresh replaces all the rows of " + to.spec["to"];
    } else if (is_rebuilt && !to.spec.has("refresh")) {
      step.takes_away().operation.reason =
          "stop writers first, since rows that arrive while the view is away never reach it";
    }
    step.sql("{}", create_statement(view));
  }

  ChangeAction diff(const Object& from, const Object& to, const Changes& changes) const override {
    Attributes changed = view_changes(from, to, changes);
    if (changed.empty()) {
      return ChangeAction::kept;
    }
    const auto outputs = [](const Object& view) {
      return read_whole(view.spec["query"], read_query).outputs;
    };
    // Its own table cannot follow a query that gives other columns.
    if (changed.contains("query") && (from.spec.has("to") || outputs(from) == outputs(to))) {
      changed.erase({"query"});
      if (from.spec.has("to")) {
        changed.erase({"columns"});
      }
    }
    if (from.spec.has("refresh") && to.spec.has("refresh")) {
      changed.erase({"refresh"});
    }
    changed.erase({"comment", "security", kOwner});
    return changed.empty() ? ChangeAction::altered : ChangeAction::rebuilt;
  }

  void alter(const Object& from, const Object& to, Steps& steps) const override {
    const Attributes changed = view_changes(from, to, steps.changes());
    const auto modify = [&](const char* type, Attribute attribute, const std::string& command) {
      add_change(to, type, readers, steps)
          .shows(from.spec[attribute], to.spec[attribute])
          .sql("ALTER TABLE {} MODIFY {}", sql_name(plain_name(to.name)), command);
    };
    if (changed.contains("query")) {
      modify("alter_view_query", "query", "QUERY " + to.spec["query"]);
    }
    if (changed.contains("refresh")) {
      modify("alter_view_refresh", "refresh",
             "REFRESH " + to.spec["refresh"] + (to.spec.has("append") ? " APPEND" : ""));
    }
    if (changed.contains("security") || changed.contains(kOwner)) {
      modify("alter_view_security", "security",
             "SQL SECURITY " + (to.spec.has("security") ? to.spec["security"] : "DEFINER") +
                 (to.spec.has(kOwner) ? " DEFINER = " + sql_name(to.spec[kOwner]) : ""));
    }
    if (changed.contains("comment")) {
      modify(to.spec.has("comment") ? "set_comment" : "drop_comment", "comment",
             "COMMENT " + string_literal(to.spec["comment"]));
    }
  }
};

}  // namespace

const Handler* find_handler(std::string_view kind) {
  static const PartHandler part;
  static const TableHandler table;
  static const ViewHandler view;
  static const MaterializedViewHandler materialized_view;
  static const DictionaryHandler dictionary;
  static const std::map<std::string_view, const Handler*> handlers{
      {kColumn, &part},
      {kIndex, &part},
      {kProjection, &part},
      {kConstraint, &part},
      {kTable, &table},
      {kView, &view},
      {kMaterializedView, &materialized_view},
      {kDictionary, &dictionary}};
  const auto found = handlers.find(kind);
  return found == handlers.end() ? nullptr : found->second;
}

}  // namespace lockstep::schema::clickhouse
