#include <algorithm>

#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/expression.h"
#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/hierarchy.h"
#include "engines/postgres/schema/online.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

constexpr std::string_view kAttachedTo = "attached_to";

class IndexHandler : public Handler {
 public:
  IndexHandler()
      : Handler({.kind = kIndex,
                 .keyword = "INDEX",
                 .phase = kIndexes,
                 .expressions = {"definition"},
                 .uncompared = {"inherited"},
                 .alterable = {"clustered", "replica_identity", "tablespace"},
                 .unmanaged = {"clustered", "replica_identity", "statistics", "tablespace"}}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('1259/', x.oid), concat('1259/', indrelid), quote_ident(x.relname),
        pg_get_indexdef(x.oid) AS definition, indisunique AS unique, x.relispartition AS inherited,
        NOT indisvalid AND x.relkind = 'i' AS invalid,
        CASE WHEN indexprs IS NOT NULL THEN (
          SELECT string_agg(concat(attnum, ' SET STATISTICS ', attstattarget), ', ' ORDER BY attnum)
          FROM pg_attribute WHERE attrelid = x.oid AND attstattarget >= 0) END AS statistics, {}
      FROM pg_index i JOIN pg_class x ON x.oid = indexrelid
      WHERE indrelid >= 16384 AND x.relnamespace <> 99 AND NOT indisprimary AND NOT EXISTS (
        SELECT FROM pg_constraint WHERE conindid = x.oid AND contype IN ('u', 'x')))",
                       index_settings_sql());
  }

  std::string likeness(const Object& part, const Snapshot& /*state*/) const override {
    return part.spec.has("invalid") || part.spec.has(kUnproven) || has_interim_name(part)
               ? ""
               : part.spec["unique"] + canonical_sql(part.spec[kDefinition]);
  }

  // Keeps what follows the names.
  void tidy(Object& object, int /*version*/) const override {
    const std::string statement = object.spec[kDefinition];
    const Tokens tokens = tokenize(statement);
    const auto start = std::ranges::find(tokens, "USING", &Token::text);
    if (start != tokens.end()) {
      object.spec.set(kDefinition, std::string(text_between(*start, tokens.back())));
    }
  }

  std::string reference(const Object& object) const override {
    return "INDEX " + qualified(object.name);
  }

  std::vector<std::string> claims(const Object& object) const override {
    return {relation_claim(object.name)};
  }

  // PostgreSQL carries an index over a change of type by itself, but not over half of a change to
  // two columns of one expression; and it would name the partitions' indexes anew.
  ChangeAction react(const Object& from, const Object& cause,
                     const Changes& changes) const override {
    if (cause.kind != kColumn || changes.vanishes(cause.id())) {
      return Handler::react(from, cause, changes);
    }
    const bool is_kept =
        std::ranges::count(from.spec[kDefinition], '(') == 1 || is_only_resized(cause, changes);
    return is_kept && !from.spec.has(kAttachedTo) ? ChangeAction::kept : ChangeAction::rebuilt;
  }

  void escalate(const Object& from, Changes& changes) const override {
    escalate_to_original(from, changes);
  }

  void create(const Object& to, Steps& steps) const override {
    const Changes& changes = steps.changes();
    const Build build = build_of(to, changes);
    const bool is_concurrent = build == Build::behind;
    const bool is_unique = to.spec.has("unique");
    Step& step = steps.create(to, "create_index", is_concurrent ? kOnlineBuilds : kIndexes);
    step.shows("", describe(to)).operation.transactional = !is_concurrent;
    if (build == Build::ahead) {
      require_values(to, build_ahead(to, to.spec[kDefinition], steps));
      step.wait_for(built_ahead(to))
          .sql("ALTER INDEX {}.{} RENAME TO {}", schema_of(to.name), interim_name(to),
               last_part(to.name));
      return;
    }
    step.sql("CREATE {}INDEX {}{} ON {}{} {}", is_unique ? "UNIQUE " : "",
             is_concurrent ? "CONCURRENTLY " : "", last_part(to.name),
             only_for_partitioned(to.parent, changes), holder_of(to), to.spec[kDefinition]);
    if (is_unique) {
      step.risks(on_rows(to.parent, changes, {Hazard::may_fail}));
    }
    if (!is_concurrent && only_for_partitioned(to.parent, changes).empty()) {
      step.risks(on_rows(to.parent, changes, {Hazard::long_lock}));
    }
  }

  void drop(const Object& from, Steps& steps) const override {
    if (has_interim_name(from) && steps.changes().options().online) {
      // A failed run left it behind, and this one may build it again.
      steps.drop(from, "drop_index", kOnlineAhead)
          .shows(describe(from), "")
          .outside_transaction()
          .sql("DROP INDEX CONCURRENTLY {}", qualified(from.name));
    } else if (can_go_last(from, steps.changes())) {
      drop_concurrently(from, steps);
    } else if (Step* step = drop_part(from, "drop_index", kDropDependents, steps)) {
      step->shows(describe(from), "").sql("DROP {}", reference(from));
    }
  }

 private:
  static std::string describe(const Object& index) {
    return for_display(fmt::format("{}on {} {}", index.spec.has("unique") ? "unique " : "",
                                   name_of(index.parent), index.spec[kDefinition]));
  }

  static bool is_name_reused(const Object& from, const Changes& changes) {
    const std::string claim = relation_claim(from.name);
    return std::ranges::any_of(changes.all(), [&](const auto& change) {
      const Object* to = changes.appears(change.first) ? changes.to().find(change.first) : nullptr;
      return to != nullptr && has(changes.engine().handler(*to).claims(*to), claim);
    });
  }

  // The old index serves queries, and keeps rows unique, until its successor is built.
  void drop_concurrently(const Object& from, Steps& steps) const {
    const Changes& changes = steps.changes();
    std::string name = qualified(from.name);
    Step& release = steps.drop(from, "set_aside_index", kDropDependents);
    if (is_name_reused(from, changes)) {
      const std::string aside = working_name("old", from);
      release.shows("", aside).sql("ALTER {} RENAME TO {}", reference(from), aside);
      name = schema_of(from.name) + '.' + aside;
    }
    steps.add(from, "drop_index", kOnlineCleanup)
        .shows(describe(from), "")
        .outside_transaction()
        .sql("DROP INDEX CONCURRENTLY {}", name)
        .operation.takes_away = std::exchange(release.operation.takes_away, false);
  }

  // An index that is invalid only in the second state is reported as not modelled.
  ChangeAction decide(const Object& from, const Object& to, const Attributes& changed,
                      const Changes& changes) const override {
    const bool is_redefined = changed.contains(kDefinition) || changed.contains("unique") ||
                              (changed.contains("invalid") && from.spec.has("invalid"));
    return is_redefined || is_reattached(from, to, changes) ? ChangeAction::rebuilt
                                                            : ChangeAction::altered;
  }

  void furnish(const Object& to, Steps& steps) const override { modify({}, to, steps); }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    change_index_settings(from.spec, to, qualified(to.name), steps);
    if (from.spec["statistics"] == to.spec["statistics"]) {
      return;
    }
    Step& step = steps.follow(to, "set_index_statistics",
                              is_ready_late(to, steps.changes()) ? kOnlineBuilds : kIndexes);
    step.shows(from.spec["statistics"], to.spec["statistics"]);
    for (const std::string& target : split_list(from.spec["statistics"])) {
      step.sql("ALTER {} ALTER COLUMN {} SET STATISTICS -1", reference(to),
               split(target, ' ').front());
    }
    for (const std::string& target : split_list(to.spec["statistics"])) {
      step.sql("ALTER {} ALTER COLUMN {}", reference(to), target);
    }
  }
};

// Attaching a partition attaches the indexes that fit, so this is for links that stay.
void attach(const Object& to, const std::string& index, Phase phase, Steps& steps) {
  const Changes& changes = steps.changes();
  const Object* original = original_of(to, changes.to());
  if (original == nullptr) {
    return;
  }
  Step& step = steps.follow(to, "attach_index", phase).signal(attached(original->id()));
  step.wait_for(ready(original->id())).wait_for(attached(to.id()));
  if (stays_linked(to.parent, changes)) {
    step.shows("", for_display(to.spec[kAttachedTo]));
    step.sql("ALTER INDEX {} ATTACH PARTITION {}", to.spec[kAttachedTo], index);
  }
}

}  // namespace

std::string index_settings_sql() {
  return R"(i.indisclustered AS clustered, i.indisreplident AS replica_identity,
    CASE WHEN x.reltablespace <> 0 THEN
      (SELECT quote_ident(spcname) FROM pg_tablespace WHERE oid = x.reltablespace) END AS tablespace,
    CASE WHEN x.relispartition THEN
      (SELECT inhparent::regclass FROM pg_inherits WHERE inhrelid = x.oid) END AS attached_to)";
}

void change_index_settings(const Spec& before, const Object& after, const std::string& index,
                           Steps& steps) {
  const Spec& spec = after.spec;
  const Phase phase = is_ready_late(after, steps.changes()) ? kOnlineBuilds : kIndexes;
  const auto differs = [&](Attribute name) { return before[name] != spec[name]; };
  if (differs(kAttachedTo)) {
    attach(after, index, phase, steps);
  }
  if (canonical_options(before[kOptions]) != canonical_options(spec[kOptions])) {
    Step& step = steps.follow(after, "set_storage_parameters", phase)
                     .shows(before[kOptions], spec[kOptions]);
    change_options("ALTER INDEX " + index, before[kOptions], spec[kOptions], step);
  }
  if (differs("tablespace")) {
    steps.follow(after, "set_tablespace", phase)
        .shows(before["tablespace"], or_else(spec["tablespace"], "pg_default"))
        .risks(on_rows(after.parent, steps.changes(), {Hazard::long_lock}))
        .sql("ALTER INDEX {} SET TABLESPACE {}", index, or_else(spec["tablespace"], "pg_default"));
  }
  if (differs("index_comment")) {
    steps.follow(after, "set_index_comment", phase)
        .shows(before["index_comment"], spec["index_comment"])
        .sql("COMMENT ON INDEX {} IS {}", index, text_or_null(spec["index_comment"]));
  }
  if (differs("clustered") && spec.has("clustered")) {
    steps.follow(after, "set_cluster_index", phase)
        .sql("ALTER TABLE {} CLUSTER ON {}", holder_of(after), last_part(index));
  } else if (differs("clustered")) {
    steps.add(after, "unset_cluster_index", kDropDependents)
        .sql("ALTER TABLE {} SET WITHOUT CLUSTER", holder_of(after));
  }
  if (differs("replica_identity") && spec.has("replica_identity")) {
    require_values(after, steps.follow(after, "set_replica_identity", phase))
        .sql("ALTER TABLE {} REPLICA IDENTITY USING INDEX {}", holder_of(after), last_part(index));
  }
}

Step& require_values(const Object& index, Step& step) {
  if (index.spec[kDefinition].starts_with("PRIMARY KEY") || index.spec.has("replica_identity")) {
    for (const std::string& need : index.needs) {
      step.wait_for(required(need));
    }
  }
  return step;
}

std::string_view only_for_partitioned(std::string_view table_id, const Changes& changes) {
  const Links::Objects& users = changes.links(Side::to).dependents(table_id);
  return std::ranges::find(users, kPartition, &Object::kind) != users.end() ? "ONLY " : "";
}

bool is_reattached(const Object& from, const Object& to, const Changes& changes) {
  const Object* before = link_of(from.parent, changes.from());
  const Object* after = link_of(to.parent, changes.to());
  return from.spec.has(kAttachedTo) && from.spec[kAttachedTo] != to.spec[kAttachedTo] &&
         before != nullptr && after != nullptr && before->spec == after->spec;
}

std::string attached(std::string_view index_id) { return make_id("attached", index_id); }

void add_index_handler(Handlers& all) { all.push_back(std::make_unique<IndexHandler>()); }

}  // namespace lockstep::schema::postgres
