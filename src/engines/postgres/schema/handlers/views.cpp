// Views, materialized views, and the columns of those and of composite types.

#include <algorithm>

#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/catalog.h"
#include "engines/postgres/schema/expression.h"
#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

// The views and routines that the body of a routine may name. Nothing records those.
std::vector<std::string> named_in_body(const Object& routine, const Snapshot& state) {
  std::set<std::string> words;
  for (const Token& token : tokenize(replace_all(routine.spec[kDefinition], "$", " "),
                                     LexicalRules{.string_quotes = ""})) {
    words.insert(unquote(token.text));
  }
  std::vector<std::string> ids;
  for (const std::string_view kind : {kFunction, kMaterializedView, kView}) {
    const std::string prefix = make_id(kind, "");
    for (auto at = state.objects.lower_bound(prefix);
         at != state.objects.end() && at->first.starts_with(prefix); ++at) {
      if (const std::string& name = at->second.name;
          words.contains(unquote(last_part(name.substr(0, name.find('(')))))) {
        ids.push_back(at->first);
      }
    }
  }
  return ids;
}

// All that a query may read, also through views and routines.
std::set<std::string> inputs_of_view(const Object& view, const Snapshot& state) {
  std::set<std::string> found;
  for (std::vector<std::string> pending = view.needs; !pending.empty();) {
    const Object* input = state.find(pending.back());
    pending.pop_back();
    if (input != nullptr && input->kind != kColumn && input->kind != kTable &&
        found.insert(input->id()).second) {
      pending.insert(pending.end(), input->needs.begin(), input->needs.end());
      if (input->kind == kFunction) {
        std::ranges::move(named_in_body(*input, state), std::back_inserter(pending));
      }
    }
  }
  return found;
}

class ViewHandler : public Handler {
 public:
  ViewHandler(std::string_view kind, std::string_view keyword)
      : Handler({.kind = kind,
                 .keyword = keyword,
                 .phase = kViews,
                 .securable = Securable::table,
                 .declarable = false,
                 .uncompared = {"columns"},
                 .alterable = {"access_method", "options", "tablespace"},
                 .unmanaged = {"options", "tablespace"}}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('1259/', c.oid), concat('2615/', c.relnamespace), quote_ident(c.relname),
        c.relowner::regrole AS owner, btrim(pg_get_viewdef(c.oid), ' ;') AS definition,
        (SELECT string_agg(concat(quote_ident(attname), ' ', format_type(atttypid, atttypmod),
           ' COLLATE ' || nullif(attcollation, typcollation)::regcollation), ', ' ORDER BY attnum)
         FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
         WHERE attrelid = c.oid AND attnum > 0) AS columns, {}, {}
      FROM pg_class c LEFT JOIN pg_class toast ON toast.oid = c.reltoastrelid
      WHERE c.relkind = '{}' AND c.oid >= 16384)",
                       privileges_sql("c.relacl", "c.relowner"), storage_sql(),
                       traits().kind == kView ? 'v' : 'm');
  }

  Spec canonicalize(const Object& object, const Snapshot& state) const override {
    Spec spec = Handler::canonicalize(object, state);
    spec.set(kDefinition, canonical_query(spec[kDefinition]));
    return spec;
  }

  std::vector<std::string> claims(const Object& object) const override {
    return {relation_claim(object.name)};
  }

  // What an unproven view needs is not known exactly.
  ChangeAction react(const Object& from, const Object& cause,
                     const Changes& changes) const override {
    require_proven(from);
    return Handler::react(from, cause, changes);
  }

  void create(const Object& to, Steps& steps) const override {
    const bool is_stored = to.kind == kMaterializedView;
    create_step(to, steps)
        .shows("", for_display(to.spec[kDefinition]))
        .sql("CREATE {}{} AS\n{}{}", reference(to), storage_clauses(to), to.spec[kDefinition],
             is_stored ? "\nWITH NO DATA" : "");
    if (is_stored) {
      fill(to, steps);
    }
  }

 private:
  // Filling runs functions, which may need anything: it comes at the end. A body that only seems to
  // name a view must not close a cycle.
  void fill(const Object& to, Steps& steps) const {
    const Snapshot& state = steps.changes().to();
    Step& step =
        steps.follow(to, "refresh_materialized_view", kRefresh).signal("filled " + to.id());
    step.sql("REFRESH {}", reference(to))
        .risks(on_rows(to.id(), steps.changes(), {Hazard::long_lock}));
    for (const std::string& id : inputs_of_view(to, state)) {
      if (kind_of(id) == kMaterializedView &&
          (has(to.needs, id) || !inputs_of_view(state.at(id), state).contains(to.id()))) {
        step.wait_for("filled " + id);
      }
    }
  }

  // CREATE OR REPLACE can only add columns at the end.
  ChangeAction decide(const Object& from, const Object& to, const Attributes& /*changed*/,
                      const Changes& /*changes*/) const override {
    const std::vector<std::string> before = split_list(from.spec["columns"]);
    const std::vector<std::string> after = split_list(to.spec["columns"]);
    const bool is_extended = std::ranges::mismatch(before, after).in1 == before.end();
    return to.kind == kView && is_extended ? ChangeAction::altered : ChangeAction::rebuilt;
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (!steps.changes().differs(from, to, kDefinition)) {
      change_storage(*this, from, to, steps);
      return;
    }
    steps.alter(from, to, "replace_view", kViews)
        .shows(for_display(from.spec[kDefinition]), for_display(to.spec[kDefinition]))
        .sql("CREATE OR REPLACE {}{} AS\n{}", reference(to), storage_clauses(to),
             to.spec[kDefinition]);
  }
};

// Such a column is an object only while something is said about it.
class FieldHandler : public Handler {
 public:
  FieldHandler()
      : Handler({.kind = kField,
                 .phase = kViews,
                 .securable = Securable::column,
                 .declarable = false,
                 .is_property = true,
                 .expressions = {"default"},
                 .uncompared = {"usual_storage"},
                 .alterable = {"compression", "default", "options", "statistics", "storage"}}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT * FROM (
        SELECT coalesce('2604/' || d.oid, concat('field/', c.oid, '/', a.attnum)) AS key,
          CASE relkind WHEN 'c' THEN concat('1247/', reltype) ELSE concat('1259/', c.oid) END,
          quote_ident(a.attname), pg_get_expr(adbin, adrelid) AS default,
          col_description(c.oid, a.attnum) AS comment, {}, {}
        FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid
          LEFT JOIN pg_attrdef d ON adrelid = c.oid AND adnum = a.attnum
        WHERE relkind IN ('v', 'm', 'c') AND c.oid >= 16384 AND a.attnum > 0) AS f
      WHERE num_nonnulls(f.default, comment, nullif(privileges, 'none'), statistics, compression,
        storage, options) > 0)",
                       privileges_sql("a.attacl", "c.relowner"), column_settings_sql());
  }

  std::string reference(const Object& object) const override {
    return fmt::format("COLUMN {}.{}", holder_of(object), last_part(object.name));
  }

  void create(const Object& to, Steps& steps) const override {
    change({}, to, steps.create(to, "alter_field", kViews));
  }

  void drop(const Object& from, Steps& steps) const override {
    const Object bare{.kind = from.kind, .name = from.name, .parent = from.parent};
    Step& step = steps.drop(from, "reset_field", kDropDependents);
    change(from.spec, bare, step);
    if (from.spec.has(kComment)) {
      step.sql("COMMENT ON {} IS NULL", reference(from));
    }
    const Privileges privileges(Securable::column, version_of(steps.changes().from()));
    Privileges::Target target = grant_target(from);
    target.owner = steps.changes().from().at(from.parent).spec[kOwner];
    for (const std::string& sql :
         privileges.revoke(privileges.parse(from.spec[kPrivileges]), target)) {
      step.sql("{}", sql);
    }
  }

 private:
  void modify(const Object& from, const Object& to, Steps& steps) const override {
    change(from.spec, to, steps.alter(from, to, "alter_field", kViews));
  }

  static void change(const Spec& before, const Object& to, Step& step) {
    change_column_settings(before, to, step);
    if (before["default"] != to.spec["default"]) {
      step.shows(for_display(before["default"]), for_display(to.spec["default"]));
      step.sql("ALTER VIEW {} ALTER COLUMN {} {}", holder_of(to), last_part(to.name),
               to.spec.has("default") ? "SET DEFAULT " + to.spec["default"] : "DROP DEFAULT");
    }
  }
};

}  // namespace

void add_view_handlers(Handlers& all) {
  all.push_back(std::make_unique<ViewHandler>(kView, "VIEW"));
  all.push_back(std::make_unique<ViewHandler>(kMaterializedView, "MATERIALIZED VIEW"));
  all.push_back(std::make_unique<FieldHandler>());
}

}  // namespace lockstep::schema::postgres
