// Enums, domains, composite and range types, and collations: what columns are made of.

#include <algorithm>

#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/tokens.h"
#include "engines/postgres/schema/type_names.h"

namespace lockstep::schema::postgres {
namespace {

bool has_lasting_columns(std::string_view id, const Changes& changes) {
  return std::ranges::any_of(changes.links(Side::from).dependents(id), [&](const Object* user) {
    return user->kind == kColumn ? !changes.vanishes(user->id())
                                 : is_type(user->kind) && has_lasting_columns(user->id(), changes);
  });
}

std::string type_query(std::string_view attributes, std::string_view rest) {
  return fmt::format(R"(
    SELECT concat('1247/', t.oid), concat('2615/', t.typnamespace), quote_ident(t.typname),
      t.typowner::regrole AS owner, {}, {}
    FROM pg_type t {} AND t.oid >= 16384)",
                     privileges_sql("t.typacl", "t.typowner"), attributes, rest);
}

class TypeHandler : public Handler {
 public:
  explicit TypeHandler(Traits traits) : Handler(completed(std::move(traits))) {}

  std::vector<std::string> claims(const Object& object) const override {
    return {object.kind == kCollation ? object.id() : relation_claim(object.name)};
  }

  ChangeAction react(const Object& from, const Object& cause,
                     const Changes& changes) const override {
    const bool lets_go = changes.action(from.id()) == ChangeAction::reshaped &&
                         !has(changes.to().at(from.id()).needs, cause.id());
    return changes.vanishes(cause.id()) && !lets_go ? ChangeAction::rebuilt : ChangeAction::kept;
  }

  void drop(const Object& from, Steps& steps) const override {
    const Changes& changes = steps.changes();
    if (!is_set_aside(from.id(), changes)) {
      drop_step(from, steps).wait_for(vacated(from.id())).sql("DROP {}", reference(from));
      return;
    }
    const std::string aside = working_name("old", from);
    Step& rename = steps.drop(from, "set_aside_" + from.kind, kTypes).shows("", aside);
    rename.sql("ALTER {} RENAME TO {}", reference(from), aside).operation.takes_away = false;
    Step& last = steps.add(from, "drop_" + from.kind, kDropTypes).shows(aside, "");
    last.wait_for(freed(from.id())).wait_for(vacated(from.id()));
    last.sql("DROP {} {}.{}", traits().keyword, schema_of(from.name), aside);
    for (const std::string& need : from.needs) {
      last.signal(vacated(need));
      if (!is_set_aside(need, changes)) {
        rename.signals.erase(released(need));
        last.signal(released(need));
      }
    }
  }

 private:
  static Traits completed(Traits traits) {
    traits.phase = kTypes;
    traits.drop_phase = kDropTypes;
    traits.securable = traits.kind == kCollation ? Securable::none : Securable::type;
    traits.declarable = traits.kind == kEnum;
    return traits;
  }
};

class EnumHandler : public TypeHandler {
 public:
  EnumHandler() : TypeHandler({.kind = kEnum, .keyword = "TYPE"}) {}

  std::string extract(int /*version*/) const override {
    return type_query(R"((SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
      FROM pg_enum WHERE enumtypid = t.oid) AS labels)",
                      "WHERE t.typtype = 'e'");
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps)
        .shows("", to.spec["labels"])
        .sql("CREATE {} AS ENUM ({})", reference(to), to.spec["labels"]);
  }

 private:
  // PostgreSQL can add a label anywhere, but neither remove nor move one.
  ChangeAction decide(const Object& from, const Object& to, const Attributes& /*changed*/,
                      const Changes& /*changes*/) const override {
    const std::vector<std::string> before = split_list(from.spec["labels"]);
    std::vector<std::string> kept = split_list(to.spec["labels"]);
    std::erase_if(kept, [&](const std::string& label) { return !has(before, label); });
    return kept == before ? ChangeAction::altered : ChangeAction::rebuilt;
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    const std::vector<std::string> before = split_list(from.spec["labels"]);
    size_t next = 0;
    for (const std::string& label : split_list(to.spec["labels"])) {
      if (next < before.size() && label == before[next]) {
        ++next;
        continue;
      }
      // It commits on its own, so a plan that fails later must be able to run again.
      steps.alter(from, to, "add_enum_label", kAddLabels)
          .shows("", label)
          .outside_transaction()
          .sql("ALTER {} ADD VALUE IF NOT EXISTS {}{}", reference(to), label,
               next < before.size() ? " BEFORE " + before[next] : "")
          .operation.precedes_renames = true;
    }
  }
};

class DomainHandler : public TypeHandler {
 public:
  DomainHandler()
      : TypeHandler({.kind = kDomain, .keyword = "DOMAIN", .alterable = {"not_null"}}) {}

  std::string extract(int /*version*/) const override {
    return type_query(R"(format_type(t.typbasetype, t.typtypmod) AS type, t.typnotnull AS not_null,
      nullif(t.typcollation, b.typcollation)::regcollation AS collation)",
                      "JOIN pg_type b ON b.oid = t.typbasetype WHERE t.typtype = 'd'");
  }

  void create(const Object& to, Steps& steps) const override {
    const Changes& changes = steps.changes();
    std::string rest = clause("COLLATE ", to.spec["collation"]);
    const Object* preset = changes.to().find(make_id(kDomainDefault, to.name));
    if (preset != nullptr && changes.is_folded(*preset, Side::to)) {
      rest += " DEFAULT " + preset->spec[kDefinition];
    }
    rest += to.spec.has("not_null") ? " NOT NULL" : "";
    rest += clause("", join(folded_constraints(to, changes), " "));
    create_step(to, steps)
        .shows("", for_display(canonical_type(to.spec[kType]) + rest))
        .sql("CREATE {} AS {}{}", reference(to), to.spec[kType], rest);
  }

 private:
  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (to.spec.has("not_null") && !from.spec.has("not_null")) {
      steps.alter(from, to, "set_not_null", kTypes)
          .risks({Hazard::long_lock, Hazard::may_fail})
          .sql("ALTER {} SET NOT NULL", reference(to));
    } else if (from.spec.has("not_null") && !to.spec.has("not_null")) {
      steps.alter(from, to, "drop_not_null", kTypes).sql("ALTER {} DROP NOT NULL", reference(to));
    }
  }
};

class CompositeHandler : public TypeHandler {
 public:
  CompositeHandler() : TypeHandler({.kind = kComposite, .keyword = "TYPE"}) {}

  std::string extract(int /*version*/) const override {
    return type_query(R"((
      SELECT string_agg(concat(quote_ident(attname), ' ', format_type(atttypid, atttypmod),
        ' COLLATE ' || nullif(attcollation, m.typcollation)::regcollation), ', ' ORDER BY attnum)
      FROM pg_attribute JOIN pg_type m ON m.oid = atttypid WHERE attrelid = c.oid) AS attributes)",
                      "JOIN pg_class c ON c.oid = t.typrelid WHERE c.relkind = 'c'");
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps)
        .shows("", for_display(to.spec["attributes"]))
        .sql("CREATE {} AS ({})", reference(to), to.spec["attributes"]);
  }

 private:
  static std::vector<std::string> attributes_of(const Object& type) {
    return split_list(type.spec["attributes"]);
  }

  static std::string_view name_of_attribute(const std::string& attribute) {
    return first_token(attribute).text;
  }

  // Attributes can be dropped and appended under stored values, but neither moved nor retyped.
  ChangeAction decide(const Object& from, const Object& to, const Attributes& /*changed*/,
                      const Changes& /*changes*/) const override {
    const std::vector<std::string> after = attributes_of(to);
    size_t kept = 0;
    for (const std::string& attribute : attributes_of(from)) {
      const auto found = std::ranges::find(after, name_of_attribute(attribute), name_of_attribute);
      if (found != after.end() && (kept == after.size() || after[kept++] != attribute)) {
        return ChangeAction::rebuilt;
      }
    }
    return ChangeAction::reshaped;
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    const std::vector<std::string> before = attributes_of(from);
    const std::vector<std::string> after = attributes_of(to);
    const bool is_stored = has_lasting_columns(from.id(), steps.changes());
    for (const std::string& attribute : before) {
      if (!has(after, attribute)) {
        steps.alter(from, to, "drop_attribute", kTypes)
            .shows(for_display(attribute), "")
            .takes_away()
            .risks(is_stored ? std::set{Hazard::data_loss} : std::set<Hazard>())
            .sql("ALTER {} DROP ATTRIBUTE {}", reference(to), name_of_attribute(attribute));
      }
    }
    for (const std::string& attribute : after) {
      if (!has(before, attribute)) {
        steps.alter(from, to, "add_attribute", kTypes)
            .shows("", for_display(attribute))
            .sql("ALTER {} ADD ATTRIBUTE {}", reference(to), attribute);
      }
    }
  }
};

class RangeHandler : public TypeHandler {
 public:
  RangeHandler() : TypeHandler({.kind = kRange, .keyword = "TYPE"}) {}

  std::string extract(int /*version*/) const override {
    return type_query(R"(concat_ws(', ', 'subtype = ' || format_type(rngsubtype, NULL),
        'multirange_type_name = ' || format_type(rngmultitypid, NULL),
        (SELECT format('subtype_opclass = %s.%I', opcnamespace::regnamespace, opcname)
         FROM pg_opclass WHERE oid = rngsubopc AND NOT opcdefault),
        'collation = ' || nullif(rngcollation, s.typcollation)::regcollation,
        'canonical = ' || nullif(rngcanonical::oid, 0)::regproc,
        'subtype_diff = ' || nullif(rngsubdiff::oid, 0)::regproc) AS definition)",
                      "JOIN pg_range ON rngtypid = t.oid JOIN pg_type s ON s.oid = rngsubtype");
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps)
        .shows("", for_display(to.spec[kDefinition]))
        .sql("CREATE {} AS RANGE ({})", reference(to), to.spec[kDefinition]);
  }

  // Renaming a range type leaves the names of its multirange and its constructors taken.
  void drop(const Object& from, Steps& steps) const override {
    const std::vector<std::string> parts = split_list(from.spec[kDefinition]);
    if (is_set_aside(from.id(), steps.changes()) && parts.size() > 1) {
      const std::string element = split_list(parts[0], "=").back();
      const std::string multirange = split_list(parts[1], "=").back();
      const std::string range = qualified(from.name);
      const std::string aside = working_name("multi", from);
      steps.drop(from, "set_aside_multirange", kTypes)
          .sql("ALTER FUNCTION {0}({1}, {1}) RENAME TO {2}", range, element, aside)
          .sql("ALTER FUNCTION {0}({1}, {1}, text) RENAME TO {2}", range, element, aside)
          .sql("ALTER FUNCTION {}.{}() RENAME TO {}", schema_of(range), last_part(multirange),
               aside)
          .sql("ALTER TYPE {} RENAME TO {}", multirange, aside);
    }
    TypeHandler::drop(from, steps);
  }
};

class CollationHandler : public TypeHandler {
 public:
  CollationHandler() : TypeHandler({.kind = kCollation, .keyword = "COLLATION"}) {}

  // The column that holds the locale differs from version to version.
  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('3456/', oid), concat('2615/', collnamespace), quote_ident(collname),
        collowner::regrole AS owner, concat_ws(', ',
          'provider = ' || CASE collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
          CASE WHEN collcollate <> collctype THEN format('lc_collate = %L, lc_ctype = %L', collcollate, collctype)
            ELSE format('locale = %L', coalesce(j ->> 'colllocale', j ->> 'colliculocale', collcollate)) END,
          CASE WHEN NOT collisdeterministic THEN 'deterministic = false' END,
          'rules = ' || quote_literal(j ->> 'collicurules')) AS definition
      FROM pg_collation c, to_jsonb(c) j WHERE oid >= 16384)";
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps)
        .shows("", to.spec[kDefinition])
        .sql("CREATE {} ({})", reference(to), to.spec[kDefinition]);
  }
};

}  // namespace

bool is_set_aside(std::string_view id, const Changes& changes) {
  if ((!is_type(kind_of(id)) && kind_of(id) != kCollation) || !changes.vanishes(id) ||
      !has_lasting_columns(id, changes)) {
    return false;
  }
  const auto has_successor = [&](std::string_view kind) {
    return changes.appears(make_id(kind, name_of(id)));
  };
  return std::ranges::any_of(std::array{kind_of(id), kEnum, kDomain, kComposite, kRange},
                             has_successor) ||
         std::ranges::any_of(changes.from().at(id).needs,
                             [&](const std::string& need) { return is_set_aside(need, changes); });
}

std::string vacated(std::string_view id) { return make_id("vacated", id); }

void add_type_handlers(Handlers& all) {
  all.push_back(std::make_unique<CollationHandler>());
  all.push_back(std::make_unique<EnumHandler>());
  all.push_back(std::make_unique<DomainHandler>());
  all.push_back(std::make_unique<CompositeHandler>());
  all.push_back(std::make_unique<RangeHandler>());
}

}  // namespace lockstep::schema::postgres
