// Schemas, extensions with the privileges on their objects, and default privileges.

#include <algorithm>

#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/tokens.h"

namespace lockstep::schema::postgres {
namespace {

class SchemaHandler : public Handler {
 public:
  SchemaHandler()
      : Handler({.kind = kSchema,
                 .phase = kSchemas,
                 .drop_phase = kDropTypes,
                 .securable = Securable::schema,
                 .declarable = false}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('2615/', oid), '', quote_ident(nspname), nspowner::regrole AS owner, {}
      FROM pg_namespace WHERE nspname !~ '^pg_' AND nspname <> 'information_schema')",
                       privileges_sql("nspacl", "nspowner"));
  }

  std::string reference(const Object& object) const override { return "SCHEMA " + object.name; }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps).sql("CREATE {}", reference(to));
  }
};

bool is_older(const std::string& version, const std::string& other) {
  const auto numbers = [](const std::string& text) {
    std::vector<int64_t> parts;
    for (const std::string& part : split(text, '.')) {
      parts.push_back(parse_integer(part).value_or(0));
    }
    return parts;
  };
  return numbers(version) < numbers(other);
}

// A state without a version, as a file that names none gives, accepts any.
class ExtensionHandler : public Handler {
 public:
  ExtensionHandler()
      : Handler({.kind = kExtension,
                 .phase = kExtensions,
                 .drop_phase = kDropTypes,
                 .declarable = false,
                 .uncompared = {"members", "pinned", "relocatable"}}) {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('3079/', e.oid), '', quote_ident(extname), extversion AS version,
        extnamespace::regnamespace AS schema, extrelocatable AS relocatable, true AS members,
        extversion <> a.default_version AS pinned,
        nullif(obj_description(e.oid, 'pg_extension'), a.comment) AS comment
      FROM pg_extension e LEFT JOIN pg_available_extensions() a ON a.name = extname
      WHERE e.oid >= 16384)";
  }

  std::string reference(const Object& object) const override { return "EXTENSION " + object.name; }

  ChangeAction react(const Object& from, const Object& cause,
                     const Changes& changes) const override {
    return cause.kind == kSchema ? ChangeAction::kept : Handler::react(from, cause, changes);
  }

  void create(const Object& to, Steps& steps) const override {
    create_step(to, steps).sql(
        "CREATE {} WITH SCHEMA {}{}", reference(to), to.spec["schema"],
        to.spec.has("pinned") ? " VERSION " + text_or_null(to.spec["version"]) : "");
  }

 private:
  static bool is_downgrade(const Object& from, const Object& to) {
    return to.spec.has("version") && is_older(to.spec["version"], from.spec["version"]);
  }

  // Extensions rarely have a way down, or to another schema. Starting afresh is one, unless
  // columns have the extension's types.
  ChangeAction decide(const Object& from, const Object& to, const Attributes& changed,
                      const Changes& changes) const override {
    const Links::Objects& users = changes.links(Side::from).dependents(from.id());
    const bool is_stored = std::ranges::any_of(
        users, [](const Object* user) { return user->kind == kColumn || is_type(user->kind); });
    const bool is_stuck =
        is_downgrade(from, to) || (changed.contains("schema") && !from.spec.has("relocatable"));
    return is_stuck && !is_stored ? ChangeAction::rebuilt : ChangeAction::altered;
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (from.spec["schema"] != to.spec["schema"]) {
      steps.alter(from, to, "move_extension", kExtensions)
          .shows(from.spec["schema"], to.spec["schema"])
          .takes_away()
          .sql("ALTER {} SET SCHEMA {}", reference(to), to.spec["schema"]);
    }
    if (from.spec.has("version") && to.spec.has("version") &&
        from.spec["version"] != to.spec["version"]) {
      steps.alter(from, to, "update_extension", kExtensions)
          .shows(from.spec["version"], to.spec["version"])
          .risks(is_downgrade(from, to) ? std::set{Hazard::may_fail} : std::set<Hazard>())
          .sql("ALTER {} UPDATE TO {}", reference(to), text_or_null(to.spec["version"]));
    }
  }
};

// An object of an extension, while its privileges are not those that the extension gave it.
class ExtensionPrivilegesHandler : public Handler {
 public:
  ExtensionPrivilegesHandler()
      : Handler({.kind = kExtensionPrivileges,
                 .phase = kTriggers,
                 .declarable = false,
                 .is_property = true,
                 .uncompared = {"defaults", "role"},
                 .alterable = {"grants"}}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('acl/', m.catalog, '/', m.oid), concat('3079/', refobjid),
        regexp_replace(identity, '^public[.]', ''), what || ' ' || identity AS reference,
        m.owner::regrole AS role, (SELECT {}) AS grants, (SELECT {}) AS defaults
      FROM (SELECT 1259, oid, relowner, relacl, CASE relkind WHEN 'S' THEN 's' ELSE 'r' END,
              CASE relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END FROM pg_class WHERE oid >= 16384
        UNION ALL SELECT 1255, oid, proowner, proacl, 'f', 'ROUTINE' FROM pg_proc WHERE oid >= 16384
        UNION ALL SELECT 1247, oid, typowner, typacl, 'T', 'TYPE' FROM pg_type WHERE oid >= 16384
        UNION ALL SELECT 2615, oid, nspowner, nspacl, 'n', 'SCHEMA' FROM pg_namespace
      ) AS m (catalog, oid, owner, acl, code, what)
      JOIN pg_depend ON classid = m.catalog AND objid = m.oid AND deptype = 'e'
      LEFT JOIN pg_init_privs i ON classoid = m.catalog AND objoid = m.oid AND i.objsubid = 0,
      coalesce(initprivs, acldefault(code::"char", m.owner)) AS given,
      pg_identify_object(m.catalog, m.oid, 0)
      WHERE acl IS NOT NULL AND NOT (acl @> given AND acl <@ given))",
                       privileges_sql("acl", "m.owner"), privileges_sql("given", "m.owner"));
  }

  void tidy(Object& object, int version) const override {
    const Privileges privileges = privileges_of(object, version);
    for (const Attribute attribute : AttributeList{"grants", "defaults"}) {
      object.spec.set(attribute, privileges.format(privileges.parse(object.spec[attribute])));
    }
  }

  void create(const Object& to, Steps& steps) const override {
    change(to, to.spec["defaults"], to.spec["grants"], steps.changes(),
           steps.create(to, "set_privileges", kTriggers));
  }

  void drop(const Object& from, Steps& steps) const override {
    change(from, from.spec["grants"], from.spec["defaults"], steps.changes(),
           steps.drop(from, "set_privileges", kDropDependents));
  }

 private:
  static Privileges privileges_of(const Object& object, int version) {
    const std::string keyword(first_token(object.spec["reference"]).text);
    return Privileges(keyword == "ROUTINE" ? Securable::routine : securable_named(keyword + 'S'),
                      version)
        .starting_empty();
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    change(from, from.spec["grants"], to.spec["grants"], steps.changes(),
           steps.alter(from, to, "set_privileges", kTriggers));
  }

  static void change(const Object& object, const std::string& before, const std::string& after,
                     const Changes& changes, Step& step) {
    const Privileges privileges = privileges_of(object, version_of(changes.from()));
    const Object* extension = changes.from().find(object.parent);
    const Privileges::Target target{
        .object = object.spec["reference"],
        .owner = extension != nullptr ? object.spec["role"] : "CURRENT_USER"};
    const Grants revoked = without(privileges.parse(before), privileges.parse(after));
    step.shows(or_else(before, "none"), or_else(after, "none")).operation.sql =
        privileges.revoke(revoked, target);
    std::ranges::move(
        privileges.grant(without(privileges.parse(after), privileges.parse(before)), target),
        std::back_inserter(step.operation.sql));
    step.operation.takes_away = extension != nullptr && !revoked.empty();
  }
};

class DefaultPrivilegesHandler : public Handler {
 public:
  DefaultPrivilegesHandler()
      : Handler({.kind = kDefaultPrivileges,
                 .phase = kSetDefaultPrivileges,
                 .drop_phase = kSetDefaultPrivileges,
                 .declarable = false,
                 .is_property = true,
                 .alterable = {"grants"}}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('826/', oid), '', concat_ws(' ', lower(what), 'in ' || schema, 'for', role),
        role, schema, what AS on, concat('2615/', defaclnamespace) AS needs, {}
      FROM pg_default_acl, LATERAL (SELECT defaclrole::regrole AS role,
        nullif(defaclnamespace, 0)::regnamespace::text AS schema,
        CASE defaclobjtype WHEN 'r' THEN 'TABLES' WHEN 'S' THEN 'SEQUENCES' WHEN 'f' THEN 'FUNCTIONS'
          WHEN 'T' THEN 'TYPES' WHEN 'n' THEN 'SCHEMAS' ELSE 'LARGE OBJECTS' END AS what) AS parts)",
                       privileges_sql("defaclacl", "defaclrole"));
  }

  // These privileges are what the object is, not who may use it.
  void tidy(Object& object, int version) const override {
    const Privileges privileges = privileges_of(object, version);
    object.spec.set("grants", privileges.format(privileges.parse(object.spec[kPrivileges])));
    object.spec.erase(kPrivileges);
  }

  std::string keeper(const Object& object, const Snapshot& /*state*/) const override {
    const std::string& schema = object.spec["schema"];
    return schema.empty() || schema == kPublic ? "" : make_id(kSchema, schema);
  }

  void create(const Object& to, Steps& steps) const override {
    change(to, "", to.spec["grants"], steps.changes(), create_step(to, steps));
  }

  void drop(const Object& from, Steps& steps) const override {
    change(from, from.spec["grants"], "", steps.changes(), drop_step(from, steps));
  }

 private:
  static Privileges privileges_of(const Object& object, int version) {
    const Privileges privileges(securable_named(object.spec["on"]), version);
    return object.spec.has("schema") ? privileges.starting_empty() : privileges;
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    change(to, from.spec["grants"], to.spec["grants"], steps.changes(),
           steps.alter(from, to, "alter_default_privileges", kSetDefaultPrivileges));
  }

  static void change(const Object& object, const std::string& before, const std::string& after,
                     const Changes& changes, Step& step) {
    const Privileges privileges = privileges_of(object, version_of(changes.from()));
    const Privileges::Target target{.object = object.spec["on"], .owner = object.spec["role"]};
    const Grants held = privileges.parse(before);
    const Grants wanted = privileges.parse(after);
    for (const auto& statements : {privileges.revoke(without(held, wanted), target),
                                   privileges.grant(without(wanted, held), target)}) {
      for (const std::string& statement : statements) {
        step.sql("ALTER DEFAULT PRIVILEGES FOR ROLE {}{} {}", object.spec["role"],
                 clause("IN SCHEMA ", object.spec["schema"]), statement);
      }
    }
    step.shows(before, after);
  }
};

}  // namespace

void add_schema_handlers(Handlers& all) {
  all.push_back(std::make_unique<SchemaHandler>());
  all.push_back(std::make_unique<ExtensionHandler>());
  all.push_back(std::make_unique<ExtensionPrivilegesHandler>());
  all.push_back(std::make_unique<DefaultPrivilegesHandler>());
}

}  // namespace lockstep::schema::postgres
