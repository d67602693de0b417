#include <algorithm>

#include "engines/postgres/schema/catalog.h"
#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/hierarchy.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

std::string option_name(const std::string& option) { return option.substr(0, option.find('=')); }

class TableHandler : public Handler {
 public:
  TableHandler()
      : Handler({.kind = kTable,
                 .keyword = "TABLE",
                 .drop_phase = kDropTables,
                 .securable = Securable::table,
                 .expressions = {"partition_key"},
                 .alterable = {"access_method", "force_row_security", "options", "replica_identity",
                               "row_security", "tablespace"},
                 .unmanaged = {"force_row_security", "options", "replica_identity", "row_security",
                               "tablespace"}}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('1259/', c.oid), concat('2615/', c.relnamespace), quote_ident(c.relname),
        c.relowner::regrole AS owner, c.relpersistence = 'u' AS unlogged,
        CASE c.relkind WHEN 'p' THEN pg_get_partkeydef(c.oid) END AS partition_key,
        c.relrowsecurity AS row_security, c.relforcerowsecurity AS force_row_security,
        CASE c.relreplident WHEN 'f' THEN 'FULL' WHEN 'n' THEN 'NOTHING' WHEN 'i' THEN 'INDEX' END
          AS replica_identity, {}, {}
      FROM pg_class c LEFT JOIN pg_class toast ON toast.oid = c.reltoastrelid
      WHERE c.relkind IN ('r', 'p') AND c.oid >= 16384)",
                       privileges_sql("c.relacl", "c.relowner"), storage_sql());
  }

  std::vector<std::string> claims(const Object& object) const override {
    return {relation_claim(object.name)};
  }

  // A logged table cannot refer to an unlogged one, not even for a moment.
  void escalate(const Object& from, Changes& changes) const override {
    const Links& links = changes.links(Side::from);
    for (const Object* column : links.children(from.id(), kColumn)) {
      for (const Object* user : links.dependents(column->id())) {
        if (is_foreign_key(*user)) {
          changes.raise(user->id(), ChangeAction::rebuilt, from);
        }
      }
    }
  }

  void create(const Object& to, Steps& steps) const override {
    const Changes& changes = steps.changes();
    std::vector<std::string> lines;
    for (const Object* column : columns_of(to.id(), changes.links(Side::to))) {
      if (!arrives_from_parent(*column, changes) || column->spec.has("local")) {
        lines.push_back(column_definition(*column, changes));
      }
    }
    for (std::string& constraint : folded_constraints(to, changes)) {
      lines.push_back(std::move(constraint));
    }
    Step& step = create_step(to, steps);
    std::string rest = clause("PARTITION BY ", to.spec["partition_key"]) + storage_clauses(to);
    if (const Object* link = changes.to().find(make_id(kInheritance, to.name))) {
      rest.insert(0, " INHERITS (" + link->spec["of"] + ')');
      wait_for_parents(*link, changes, step);
    }
    step.shows("", for_display(trim(join(lines, "\n") + '\n' + std::string(trim(rest)))));
    step.sql("CREATE {}{} ({}){}", to.spec.has("unlogged") ? "UNLOGGED " : "", reference(to),
             lines.empty() ? "" : "\n    " + join(lines, ",\n    ") + '\n', rest);
  }

  void drop(const Object& from, Steps& steps) const override {
    const Changes& changes = steps.changes();
    Step& step = drop_step(from, steps).sql("DROP {}", reference(from));
    const auto is_dropped = [&](const Object* part) {
      return changes.to().find(part->id()) == nullptr;
    };
    const bool is_rebuilt = changes.action(from.id()) == ChangeAction::rebuilt;
    if (!are_rows_saved(from, changes) ||
        (is_rebuilt &&
         std::ranges::any_of(columns_of(from.id(), changes.links(Side::from)), is_dropped))) {
      step.risks({Hazard::data_loss});
    }
    if (is_rebuilt) {
      carry_rows(from, changes.to().at(from.id()), steps);
    }
  }

  std::string keeper(const Object& object, const Snapshot& state) const override {
    const Object* parent = partitioned_parent(object, state);
    return parent != nullptr ? parent->id() : Handler::keeper(object, state);
  }

  // Partitions are usually made by a job, not by the models.
  Undeclared undeclared(const Object& object, const Snapshot& state,
                        const Snapshot& /*models*/) const override {
    return partitioned_parent(object, state) != nullptr ? Undeclared::ignored
                                                        : Undeclared::difference;
  }

 private:
  ChangeAction decide(const Object& from, const Object& /*to*/, const Attributes& changed,
                      const Changes& /*changes*/) const override {
    return changed.contains("partition_key") || from.spec.has("partition_key")
               ? ChangeAction::rebuilt
               : ChangeAction::reshaped;
  }

  void furnish(const Object& to, Steps& steps) const override { change_behaviour({}, to, steps); }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (from.spec["unlogged"] != to.spec["unlogged"]) {
      const std::string after = to.spec.has("unlogged") ? "UNLOGGED" : "LOGGED";
      steps.alter(from, to, "set_" + to_lower(after), kTables)
          .risks({Hazard::table_rewrite, Hazard::long_lock})
          .sql("ALTER {} SET {}", reference(to), after)
          // Nothing but foreign keys is in the way, and those are dropped by now.
          .waits.erase(released(to.id()));
    }
    change_storage(*this, from, to, steps);
    change_behaviour(from.spec, to, steps);
  }

  void change_behaviour(const Spec& before, const Object& to, Steps& steps) const {
    const auto toggle = [&](Attribute attribute, const char* on, const char* off) {
      if (before[attribute] != to.spec[attribute]) {
        const char* verb = to.spec.has(attribute) ? on : off;
        steps.follow(to, replace_all(to_lower(verb), " ", "_") + "_row_security", kTriggers)
            .sql("ALTER {} {} ROW LEVEL SECURITY", reference(to), verb)
            .operation.takes_away = !steps.changes().appears(to.id());
      }
    };
    toggle("row_security", "ENABLE", "DISABLE");
    toggle("force_row_security", "FORCE", "NO FORCE");
    // An index that is the replica identity says so itself.
    const std::string identity = or_else(to.spec["replica_identity"], "DEFAULT");
    if (before["replica_identity"] != to.spec["replica_identity"] && identity != "INDEX") {
      steps.follow(to, "set_replica_identity", kTables)
          .shows(or_else(before["replica_identity"], "DEFAULT"), identity)
          .sql("ALTER {} REPLICA IDENTITY {}", reference(to), identity);
    }
  }
};

}  // namespace

std::string storage_sql() {
  return R"(
    CASE WHEN c.reltablespace <> 0 THEN
      (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = c.reltablespace) END AS tablespace,
    CASE WHEN c.relam NOT IN (0, 2) THEN
      (SELECT quote_ident(amname) FROM pg_am WHERE oid = c.relam) END AS access_method, )" +
         options_sql(R"((c.reloptions || CASE WHEN toast.reloptions IS NOT NULL THEN
           ARRAY(SELECT 'toast.' || unnest(toast.reloptions)) END))");
}

std::string storage_clauses(const Object& relation) {
  const Spec& spec = relation.spec;
  return clause("USING ", spec["access_method"]) +
         (spec.has(kOptions) ? " WITH (" + spec[kOptions] + ')' : "") +
         clause("TABLESPACE ", spec["tablespace"]);
}

void change_storage(const Handler& handler, const Object& from, const Object& to, Steps& steps) {
  const Phase phase = handler.traits().phase;
  const std::string target = "ALTER " + handler.reference(to);
  const auto move = [&](const std::string& attribute, std::string_view usual) {
    if (from.spec[attribute] != to.spec[attribute]) {
      const std::string after = or_else(to.spec[attribute], usual);
      steps.follow(to, "set_" + attribute, phase)
          .shows(or_else(from.spec[attribute], usual), after)
          .risks({Hazard::table_rewrite, Hazard::long_lock})
          .sql("{} SET {} {}", target, to_upper(replace_all(attribute, "_", " ")), after);
    }
  };
  move("access_method", "heap");
  move("tablespace", "pg_default");
  if (steps.changes().differs(from, to, kOptions)) {
    Step& step = steps.follow(to, "set_storage_parameters", phase);
    step.shows(or_else(from.spec[kOptions], "none"), or_else(to.spec[kOptions], "none"));
    change_options(target, from.spec[kOptions], to.spec[kOptions], step);
  }
}

void change_options(const std::string& target, const std::string& before, const std::string& after,
                    Step& step) {
  const std::vector<std::string> wanted = split_list(after);
  std::vector<std::string> gone;
  for (const std::string& option : split_list(before)) {
    if (std::ranges::find(wanted, option_name(option), option_name) == wanted.end()) {
      gone.push_back(option_name(option));
    }
  }
  if (!gone.empty()) {
    step.sql("{} RESET ({})", target, join(gone, ", "));
  }
  if (!after.empty() && after != before) {
    step.sql("{} SET ({})", target, after);
  }
}

void add_table_handler(Handlers& all) { all.push_back(std::make_unique<TableHandler>()); }

}  // namespace lockstep::schema::postgres
