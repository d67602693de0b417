// Constraints of tables and of domains. NOT NULL is an attribute of the column.

#include <algorithm>

#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/catalog.h"
#include "engines/postgres/schema/expression.h"
#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/hierarchy.h"
#include "engines/postgres/schema/online.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

constexpr std::string_view kNotValid = "not_valid";

bool is_a(const Object& constraint, std::string_view keyword) {
  return constraint.spec[kDefinition].starts_with(keyword);
}

bool refers_to_partitions(const Object& constraint, const Snapshot& state) {
  return is_foreign_key(constraint) &&
         std::ranges::any_of(constraint.needs, [&](const std::string& need) {
           const Object* table =
               kind_of(need) == kColumn ? nullptr : state.find(state.at(need).parent);
           return table != nullptr && table->spec.has("partition_key");
         });
}

std::string index_of(const Object& constraint) {
  return schema_of(name_of(constraint.parent)) + '.' + last_part(constraint.name);
}

std::string altering(const Object& constraint, std::string_view only = "") {
  return fmt::format("ALTER {} {}{}", constraint.kind == kConstraint ? "TABLE" : "DOMAIN", only,
                     holder_of(constraint));
}

class ConstraintHandler : public Handler {
 public:
  ConstraintHandler(std::string_view kind, Phase phase)
      : Handler({.kind = kind,
                 .keyword = "CONSTRAINT",
                 .phase = phase,
                 .expressions = {"definition"},
                 .uncompared = {"inherited", "local"},
                 .alterable = {"clustered", "index_comment", "options", "replica_identity",
                               "tablespace"},
                 .unmanaged = {"clustered", "index_comment", "options", "replica_identity",
                               "tablespace"}}) {}

  std::string likeness(const Object& part, const Snapshot& /*state*/) const override {
    return part.spec.has(kUnproven) ? "" : canonical_sql(part.spec[kDefinition]);
  }

  void tidy(Object& object, int /*version*/) const override {
    constexpr std::string_view kSuffix = " NOT VALID";
    if (const std::string text = object.spec[kDefinition]; text.ends_with(kSuffix)) {
      object.spec.set(kDefinition, text.substr(0, text.size() - kSuffix.size()));
      object.spec.set(kNotValid, "true");
    }
  }

 protected:
  ChangeAction decide(const Object& from, const Object& to, const Attributes& changed,
                      const Changes& changes) const override {
    const bool is_invalidated = changed.contains(kNotValid) && to.spec.has(kNotValid);
    return changed.contains(kDefinition) || is_invalidated || is_reattached(from, to, changes)
               ? ChangeAction::rebuilt
               : ChangeAction::altered;
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (from.spec.has(kNotValid) && !to.spec.has(kNotValid)) {
      validate(to, steps);
    }
  }

  // In a transaction of its own, validating takes no lock that blocks writes.
  static void validate(const Object& to, Steps& steps) {
    const bool online = steps.changes().options().online;
    steps.follow(to, "validate_constraint", online ? kOnlineCleanup : kForeignKeys)
        .risks({Hazard::may_fail})
        .sql("{} VALIDATE CONSTRAINT {}", altering(to), last_part(to.name))
        .operation.transactional = !online;
  }

  static void add(const Object& to, bool not_valid, std::string_view only, Step& step) {
    const std::string definition = to.spec[kDefinition] + (not_valid ? " NOT VALID" : "");
    step.shows("", for_display(definition));
    step.sql("{} ADD CONSTRAINT {} {}", altering(to, only), last_part(to.name), definition);
  }

  static void remove(const Object& from, std::string_view only, Step& step) {
    step.shows(for_display(from.spec[kDefinition]), "");
    step.sql("{} DROP CONSTRAINT {}", altering(from, only), last_part(from.name));
  }
};

class TableConstraintHandler : public ConstraintHandler {
 public:
  TableConstraintHandler() : ConstraintHandler(kConstraint, kIndexes) {}

  // Partitions get their copies of foreign keys from PostgreSQL alone, so those are left out.
  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('2606/', k.oid), concat('1259/', conrelid), quote_ident(conname),
        pg_get_constraintdef(k.oid) AS definition, contype = 'c' AND coninhcount > 0 AND conislocal AS local,
        coninhcount > 0 OR x.relispartition AS inherited,
        CASE WHEN contype = 'c' AND coninhcount > 0 THEN (
          SELECT string_agg(concat('2606/', p.oid), ' ')
          FROM pg_inherits JOIN pg_constraint p ON p.conrelid = inhparent
          WHERE inhrelid = k.conrelid AND p.conname = k.conname) END AS needs, {}, {}
      FROM pg_constraint k LEFT JOIN pg_index i ON i.indexrelid = conindid AND contype <> 'f'
        LEFT JOIN pg_class x ON x.oid = i.indexrelid
      WHERE conrelid >= 16384 AND (contype IN ('c', 'p', 'u', 'x') OR (contype = 'f' AND conparentid = 0)))",
                       index_settings_sql(),
                       options_sql("(CASE WHEN contype <> 'x' THEN x.reloptions END)"));
  }

  std::vector<std::string> claims(const Object& object) const override {
    std::vector<std::string> names;
    if (has_index(object)) {
      names.push_back(relation_claim(index_of(object)));
    }
    if (is_a(object, "PRIMARY KEY")) {
      names.push_back("primary key of " + object.parent);
    }
    return names;
  }

  // PostgreSQL carries a key over a change of type by itself, but would name the partitions' anew.
  ChangeAction react(const Object& from, const Object& cause,
                     const Changes& changes) const override {
    if (cause.kind != kColumn || changes.vanishes(cause.id())) {
      return Handler::react(from, cause, changes);
    }
    const bool is_kept = is_key(from) || is_only_resized(cause, changes);
    return is_kept && !from.spec.has("attached_to") ? ChangeAction::kept : ChangeAction::rebuilt;
  }

  void escalate(const Object& from, Changes& changes) const override {
    escalate_to_original(from, changes);
  }

  // CREATE TABLE would merge equal keys, and ignore NOT VALID.
  bool is_folded(const Object& object, Side side, const Changes& changes) const override {
    if (side == Side::from) {
      if (refers_to_partitions(object, changes.from())) {
        return false;  // It has to go before they are detached.
      }
      return (object.spec.has(kInherited) && !has_index(object)) ||
             Handler::is_folded(object, side, changes);
    }
    if (is_a(object, "CHECK") && arrives_from_parent(object, changes)) {
      return true;
    }
    return (is_a(object, "PRIMARY KEY") || is_a(object, "CHECK")) && !object.spec.has(kNotValid) &&
           !is_entangled(object, side, changes);
  }

  void create(const Object& to, Steps& steps) const override {
    if (has_index(to)) {
      create_with_index(to, steps);
      return;
    }
    const Changes& changes = steps.changes();
    const bool is_foreign = is_foreign_key(to);
    Step& step =
        steps.create(to, "add_constraint", is_foreign ? foreign_key_phase(to, changes) : kIndexes);
    if (arrives_from_parent(to, changes)) {
      return;
    }
    for (const std::string& need : to.needs) {
      step.wait_for(attached(need));
    }
    const bool is_deferred = !to.spec.has(kNotValid) && can_validate_later(to, changes);
    add(to, to.spec.has(kNotValid) || is_deferred, "", step);
    if (is_deferred) {
      validate(to, steps);
    } else if (!to.spec.has(kNotValid)) {
      step.risks(on_rows(to.parent, changes, {Hazard::long_lock, Hazard::may_fail}));
    }
  }

  void drop(const Object& from, Steps& steps) const override {
    if (Step* step = drop_part(from, "drop_constraint", kDropDependents, steps)) {
      remove(from, only_for_heirs(from.parent, steps.changes()), *step);
    }
  }

 private:
  // A foreign key must not pull a concurrent build into the middle of the transaction.
  static Phase foreign_key_phase(const Object& to, const Changes& changes) {
    const bool waits = std::ranges::any_of(to.needs, [&](const std::string& need) {
      return changes.appears(need) && is_ready_late(changes.to().at(need), changes);
    });
    return waits ? kOnlineKeys : kForeignKeys;
  }

  static bool can_validate_later(const Object& to, const Changes& changes) {
    const Object* link = link_of(to.parent, changes.to());
    const bool is_partitioned = changes.to().at(to.parent).spec.has("partition_key");
    return changes.options().online && !changes.appears(to.parent) &&
           (link == nullptr || !changes.appears(link->id())) &&
           !to.spec[kDefinition].ends_with("NOT ENFORCED") &&
           !(is_partitioned && is_foreign_key(to)) && !refers_to_partitions(to, changes.to());
  }

  static void create_with_index(const Object& to, Steps& steps) {
    const Changes& changes = steps.changes();
    const Build build = build_of(to, changes);
    Step& step =
        steps.create(to, "add_constraint", build == Build::behind ? kOnlineBuilds : kIndexes);
    if (build == Build::blocking) {
      add(to, false, only_for_partitioned(to.parent, changes), require_values(to, step));
      step.risks(on_rows(to.parent, changes, {Hazard::long_lock, Hazard::may_fail}));
      return;
    }
    // KEY [NULLS NOT DISTINCT] (columns) [INCLUDE (columns)] [DEFERRABLE ...]
    const std::string& definition = to.spec[kDefinition];
    const size_t open = definition.find('(');
    const size_t close = definition.rfind(')') + 1;
    const std::string columns = definition.substr(open, close - open) +
                                (is_a(to, "UNIQUE NULLS NOT") ? " NULLS NOT DISTINCT" : "");
    const std::string name = last_part(to.name);
    if (build == Build::ahead) {
      require_values(to, build_ahead(to, columns, steps));
      step.wait_for(built_ahead(to));
    } else {
      require_values(to, step).risks({Hazard::may_fail}).outside_transaction();
      step.sql("CREATE UNIQUE INDEX CONCURRENTLY {} ON {} {}", name, holder_of(to), columns);
    }
    step.shows("", definition)
        .sql("{} ADD CONSTRAINT {} {} USING INDEX {}{}", altering(to), name,
             is_a(to, "UNIQUE") ? "UNIQUE" : "PRIMARY KEY",
             build == Build::ahead ? interim_name(to) : name, definition.substr(close));
  }

  void furnish(const Object& to, Steps& steps) const override {
    change_index_settings({}, to, index_of(to), steps);
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    ConstraintHandler::modify(from, to, steps);
    change_index_settings(from.spec, to, index_of(to), steps);
  }
};

class DomainConstraintHandler : public ConstraintHandler {
 public:
  DomainConstraintHandler() : ConstraintHandler(kDomainConstraint, kTypes) {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('2606/', oid), concat('1247/', contypid), quote_ident(conname),
        pg_get_constraintdef(oid) AS definition
      FROM pg_constraint WHERE contypid >= 16384 AND contype = 'c')";
  }

  std::string reference(const Object& object) const override {
    return fmt::format("CONSTRAINT {} ON DOMAIN {}", last_part(object.name), holder_of(object));
  }

  bool is_folded(const Object& object, Side side, const Changes& changes) const override {
    return !is_entangled(object, side, changes) &&
           (side == Side::to ? !object.spec.has(kNotValid) : !is_set_aside(object.parent, changes));
  }

  // Early, since PostgreSQL refuses once a column is an array of the domain.
  void create(const Object& to, Steps& steps) const override {
    Step& step = steps.create(to, "add_constraint", kTypes);
    add(to, to.spec.has(kNotValid), "", step);
    if (!to.spec.has(kNotValid)) {
      step.risks(on_rows(to.parent, steps.changes(), {Hazard::long_lock, Hazard::may_fail}));
    }
  }

  void drop(const Object& from, Steps& steps) const override {
    remove(from, "", steps.drop(from, "drop_constraint", kDropDependents));
  }
};

}  // namespace

bool is_foreign_key(const Object& object) {
  return object.kind == kConstraint && object.spec[kDefinition].starts_with("FOREIGN KEY");
}

bool is_key(const Object& constraint) {
  return is_a(constraint, "PRIMARY KEY") || is_a(constraint, "UNIQUE");
}

bool has_index(const Object& constraint) {
  return is_key(constraint) || is_a(constraint, "EXCLUDE");
}

std::vector<std::string> folded_constraints(const Object& holder, const Changes& changes) {
  std::vector<std::string> lines;
  for (const Object* each : changes.links(Side::to).children(
           holder.id(), holder.kind == kTable ? kConstraint : kDomainConstraint)) {
    if (changes.is_folded(*each, Side::to) &&
        (has_index(*each) || each->spec.has("local") || !arrives_from_parent(*each, changes))) {
      lines.push_back(
          fmt::format("CONSTRAINT {} {}", last_part(each->name), each->spec[kDefinition]));
    }
  }
  return lines;
}

void add_constraint_handlers(Handlers& all) {
  all.push_back(std::make_unique<TableConstraintHandler>());
  all.push_back(std::make_unique<DomainConstraintHandler>());
}

}  // namespace lockstep::schema::postgres
