// What ties a table to other tables or to a type; see hierarchy.h.

#include <algorithm>

#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/hierarchy.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

void note_leaving_rows(const Object& link, const Changes& changes, Step& step) {
  const Object* next = changes.to().find(link.id());
  if (!changes.vanishes(link.parent) && (next == nullptr || changes.differs(link, *next, "of"))) {
    step.takes_away().operation.reason =
        "its rows stay in it, and are no longer read through " + for_display(link.spec["of"]);
  }
}

class LinkHandler : public Handler {
 public:
  explicit LinkHandler(std::string_view kind)
      : Handler({.kind = kind,
                 .phase = kAttach,
                 .drop_phase = kDetach,
                 .declarable = kind != kTableType,
                 .is_property = true}) {}

 protected:
  // PostgreSQL checks that the table has all that it is going to inherit.
  static Step& link_step(const Object& to, std::string type, Steps& steps) {
    const Changes& changes = steps.changes();
    Step& step = steps.create(to, std::move(type), kAttach);
    wait_for_parents(to, changes, step);
    for (const Object* part : changes.links(Side::from).children(to.parent, kColumn)) {
      step.wait_for(freed(part->id()));
    }
    for (const Object* part : changes.links(Side::to).children(to.parent)) {
      if (part->kind == kColumn || part->spec.has(kInherited)) {
        step.wait_for(ready(part->id()));
      }
      if (const Object* original = original_of(*part, changes.to())) {
        step.wait_for(ready(original->id()));
      }
    }
    return step;
  }
};

class PartitionHandler : public LinkHandler {
 public:
  PartitionHandler() : LinkHandler(kPartition) {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('link/', c.oid), concat('1259/', c.oid), '', inhparent::regclass AS of,
        pg_get_expr(relpartbound, c.oid) AS definition, concat('1259/', inhparent) AS needs
      FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid
      WHERE relispartition AND relkind IN ('r', 'p'))";
  }

  // A partition that a foreign key can reach through its parent has to be detached to be dropped.
  bool is_folded(const Object& /*object*/, Side /*side*/,
                 const Changes& /*changes*/) const override {
    return false;
  }

  void create(const Object& to, Steps& steps) const override {
    link_step(to, "attach_partition", steps)
        .shows("", describe(to))
        .risks(beside_default(to, steps.changes()))
        .risks(on_rows(to.parent, steps.changes(), {Hazard::long_lock, Hazard::may_fail}))
        .sql("ALTER TABLE {} ATTACH PARTITION {} {}", to.spec["of"], holder_of(to),
             to.spec[kDefinition]);
  }

  void drop(const Object& from, Steps& steps) const override {
    const Changes& changes = steps.changes();
    Step& step = steps.drop(from, "detach_partition", kDetach).shows(describe(from), "");
    step.sql("ALTER TABLE {} DETACH PARTITION {}", from.spec["of"], holder_of(from));
    note_leaving_rows(from, changes, step);
    for (const Object* key : keys_into(from, changes)) {
      step.wait_for(freed(key->id()));
    }
    // Detaching turns the foreign keys that it had from above into its own.
    for (const Object* above : tables_above(from, changes.from())) {
      for (const Object* key : changes.links(Side::from).children(above->id(), kConstraint)) {
        if (is_foreign_key(*key) && !changes.vanishes(from.parent)) {
          step.sql("ALTER TABLE {} DROP CONSTRAINT IF EXISTS {}", holder_of(from),
                   last_part(key->name));
        }
      }
    }
  }

  // Rows that a foreign key refers to cannot leave their table, not even for a moment.
  void escalate(const Object& from, Changes& changes) const override {
    if (changes.action(from.id()) == ChangeAction::rebuilt) {
      for (const Object* key : keys_into(from, changes)) {
        changes.raise(key->id(), ChangeAction::rebuilt, from);
      }
    }
  }

 private:
  // A default partition is scanned, and must hold no row that belongs in the new one.
  static std::set<Hazard> beside_default(const Object& link, const Changes& changes) {
    const auto is_default = [&](const Object* other) {
      return other->kind == kPartition && other->spec[kDefinition] == "DEFAULT" &&
             other->id() != link.id() && !changes.vanishes(other->parent);
    };
    const std::string table = make_id(kTable, for_display(link.spec["of"]));
    return std::ranges::any_of(changes.links(Side::from).dependents(table), is_default)
               ? std::set{Hazard::long_lock, Hazard::may_fail}
               : std::set<Hazard>();
  }

  static Links::Objects tables_above(const Object& link, const Snapshot& state) {
    Links::Objects tables = lineage(state.at(link.parent), state);
    tables.erase(tables.begin());
    return tables;
  }

  // The foreign keys that refer to a table above the partition.
  static Links::Objects keys_into(const Object& link, const Changes& changes) {
    const Links& links = changes.links(Side::from);
    Links::Objects keys;
    for (const Object* above : tables_above(link, changes.from())) {
      for (const Object* part : links.children(above->id())) {
        std::ranges::copy_if(
            links.dependents(part->id()), std::back_inserter(keys),
            [&](const Object* user) { return part->kind != kColumn && is_foreign_key(*user); });
      }
    }
    return keys;
  }

  static std::string describe(const Object& link) {
    return for_display("of " + link.spec["of"] + ' ' + link.spec[kDefinition]);
  }
};

class InheritanceHandler : public LinkHandler {
 public:
  InheritanceHandler() : LinkHandler(kInheritance) {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('link/', inhrelid), concat('1259/', inhrelid), '',
        string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) AS of,
        string_agg(concat('1259/', inhparent), ' ') AS needs
      FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid
      WHERE NOT relispartition AND relkind = 'r' GROUP BY inhrelid)";
  }

  bool is_folded(const Object& /*object*/, Side /*side*/,
                 const Changes& /*changes*/) const override {
    return true;
  }

  void create(const Object& to, Steps& steps) const override {
    Step& step = link_step(to, "add_inheritance", steps).shows("", for_display(to.spec["of"]));
    for (const std::string& parent : split_list(to.spec["of"])) {
      step.sql("ALTER TABLE {} INHERIT {}", holder_of(to), parent);
    }
  }

  void drop(const Object& from, Steps& steps) const override {
    Step& step = drop_step(from, steps).shows(for_display(from.spec["of"]), "");
    note_leaving_rows(from, steps.changes(), step);
    for (const std::string& parent : split_list(from.spec["of"])) {
      step.sql("ALTER TABLE {} NO INHERIT {}", holder_of(from), parent);
    }
  }
};

class TableTypeHandler : public LinkHandler {
 public:
  TableTypeHandler() : LinkHandler(kTableType) {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('of/', oid), concat('1259/', oid), '', reloftype::regtype AS of,
        concat('1247/', reloftype) AS needs
      FROM pg_class WHERE reloftype <> 0)";
  }

  void create(const Object& to, Steps& steps) const override {
    link_step(to, "set_table_type", steps)
        .shows("", for_display(to.spec["of"]))
        .sql("ALTER TABLE {} OF {}", holder_of(to), to.spec["of"]);
  }

  void drop(const Object& from, Steps& steps) const override {
    drop_step(from, steps).sql("ALTER TABLE {} NOT OF", holder_of(from));
  }
};

}  // namespace

void add_link_handlers(Handlers& all) {
  all.push_back(std::make_unique<PartitionHandler>());
  all.push_back(std::make_unique<InheritanceHandler>());
  all.push_back(std::make_unique<TableTypeHandler>());
}

}  // namespace lockstep::schema::postgres
