// Sequences, their links to serial columns, and identities. A sequence's position is data.

#include <algorithm>
#include <array>
#include <limits>

#include "engines/postgres/schema/annotations.h"
#include "engines/postgres/schema/handlers/parts.h"
#include "engines/postgres/schema/type_names.h"

namespace lockstep::schema::postgres {
namespace {

// Only what differs from CREATE SEQUENCE's own choice is recorded, so that limits follow the type.
constexpr const char* kOptionsSql = R"(nullif(seqincrement, 1) AS increment,
  nullif(seqmin, CASE WHEN seqincrement > 0 THEN 1 ELSE -top - 1 END) AS minvalue,
  nullif(seqmax, CASE WHEN seqincrement > 0 THEN top ELSE -1 END) AS maxvalue,
  nullif(seqstart, CASE WHEN seqincrement > 0 THEN seqmin ELSE seqmax END) AS start,
  nullif(seqcache, 1) AS cache, seqcycle AS cycle, c.relowner::regrole AS owner)";

constexpr const char* kSequencesSql = R"(pg_sequence JOIN pg_class c ON c.oid = seqrelid
  LEFT JOIN pg_depend d ON classid = 1259 AND objid = c.oid AND refclassid = 1259 AND deptype = 'i',
  LATERAL (SELECT CASE seqtypid WHEN 21 THEN 32767 WHEN 23 THEN 2147483647
    ELSE 9223372036854775807 END AS top) AS limits)";

constexpr AttributeList kOptionNames{"increment", "minvalue", "maxvalue", "start", "cache"};

bool is_descending(const Spec& spec) { return spec["increment"].starts_with('-'); }

// The end of the range that the sequence moves away from.
std::string origin_of(const Spec& spec) {
  return is_descending(spec) ? or_else(spec["maxvalue"], "-1") : or_else(spec["minvalue"], "1");
}

std::string stated_options(const Spec& spec) {
  std::string text = clause("AS ", spec["as"]);
  for (const Attribute option : kOptionNames) {
    text += clause(to_upper(option.name) + ' ', spec[option]);
  }
  return spec.has("cycle") ? text + " CYCLE" : text;
}

std::string all_options(const Spec& spec) {
  return fmt::format("INCREMENT {} {} {} START {} CACHE {} {}", or_else(spec["increment"], "1"),
                     spec.has("minvalue") ? "MINVALUE " + spec["minvalue"] : "NO MINVALUE",
                     spec.has("maxvalue") ? "MAXVALUE " + spec["maxvalue"] : "NO MAXVALUE",
                     or_else(spec["start"], origin_of(spec)), or_else(spec["cache"], "1"),
                     spec.has("cycle") ? "CYCLE" : "NO CYCLE");
}

// An identity has the type of its column.
int64_t top_of_type(const Object& counter, const Snapshot& state) {
  const std::string& type =
      counter.kind == kIdentity ? state.at(counter.parent).spec[kType] : counter.spec["as"];
  if (type == "smallint") {
    return std::numeric_limits<int16_t>::max();
  }
  return type == "integer" ? std::numeric_limits<int32_t>::max()
                           : std::numeric_limits<int64_t>::max();
}

int64_t top_of(const Object& counter, const Snapshot& state) {
  return parse_integer(counter.spec["maxvalue"]).value_or(top_of_type(counter, state));
}

// A column cannot take a narrower type while its identity has the old bounds.
bool precedes_its_column(const Object& from, const Object& to, const Changes& changes) {
  return to.kind == kIdentity && top_of_type(to, changes.to()) < top_of_type(from, changes.from());
}

void change_sequence(const std::string& name, const Object& from, const Object& to, Steps& steps) {
  const std::string before = stated_options(from.spec);
  const std::string after = stated_options(to.spec);
  if (before == after) {
    return;
  }
  const Changes& changes = steps.changes();
  Step& step = precedes_its_column(from, to, changes)
                   ? steps.add(to, "alter_identity", kTypes).signal(released(to.parent))
                   : steps.alter(from, to, "alter_" + to.kind, kTypes);
  step.shows(or_else(std::string(trim(before)), "defaults"),
             or_else(std::string(trim(after)), "defaults"));
  const std::string alter =
      fmt::format("ALTER SEQUENCE {}{} {}", name,
                  from.spec["as"] == to.spec["as"] ? "" : " AS " + or_else(to.spec["as"], "bigint"),
                  all_options(to.spec));
  if (top_of(to, changes.to()) < top_of(from, changes.from())) {
    step.risks({Hazard::may_fail});
  }
  if (origin_of(from.spec) == origin_of(to.spec) && from.spec["maxvalue"] == to.spec["maxvalue"]) {
    step.sql("{}", alter);
    return;
  }
  // A position outside the new range is refused. Restarting hands out no number twice if the
  // sequence is unused, or short of the range.
  const std::string block = fmt::format(
      "BEGIN IF (SELECT last_value {0} {1} OR (NOT is_called AND last_value > {2}) FROM {3}) "
      "THEN {4} RESTART; ELSE {4}; END IF; END",
      is_descending(to.spec) ? '>' : '<', origin_of(to.spec), top_of(to, changes.to()), name,
      alter);
  step.sql("DO {}", text_or_null(block));
}

// Moves a new sequence past the values that its column holds already.
void continue_after_rows(const Object& sequence, const std::string& name, const Object& column,
                         Steps& steps) {
  const Changes& changes = steps.changes();
  if (changes.from().find(column.id()) == nullptr || !parse_type(column.spec[kType]).is_integer()) {
    return;
  }
  const bool down = is_descending(sequence.spec);
  const std::string last = fmt::format("{}({})", down ? "min" : "max", last_part(column.name));
  steps.follow(sequence, "advance_sequence", kIndexes)
      .wait_for(ready(column.id()))
      .shows("", "past the values of " + column.name)
      .sql("SELECT pg_catalog.setval({}, {}) FROM {} HAVING {} {} {}", text_or_null(name), last,
           holder_of(column), last,
           down ? "<=" : ">=", or_else(sequence.spec["start"], origin_of(sequence.spec)));
}

const Object* column_of(const Object* link, const Snapshot& state) {
  return link == nullptr ? nullptr
                         : state.find(make_id(kColumn, for_display(link->spec["column"])));
}

// Whether dropping its column drops the sequence, with nothing else in the way.
bool goes_with_column(const std::string& name, const Changes& changes) {
  const Object* column =
      column_of(changes.from().find(make_id(kSequenceLink, name)), changes.from());
  const std::string id = make_id(kSequence, name);
  return column != nullptr && changes.vanishes(column->id()) && changes.vanishes(id) &&
         std::ranges::all_of(changes.links(Side::from).dependents(id),
                             [&](const Object* user) { return user->parent == column->id(); });
}

class SequenceHandler : public Handler {
 public:
  SequenceHandler()
      : Handler({.kind = kSequence,
                 .keyword = "SEQUENCE",
                 .phase = kTypes,
                 .drop_phase = kDropTypes,
                 .securable = Securable::sequence,
                 .alterable = {"as", "cache", "cycle", "increment", "maxvalue", "minvalue", "start",
                               "unlogged"}}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('1259/', c.oid), concat('2615/', relnamespace), quote_ident(relname),
        nullif(seqtypid, 20)::regtype AS as, relpersistence = 'u' AS unlogged, {}, {}
      FROM {} WHERE d.objid IS NULL)",
                       kOptionsSql, privileges_sql("relacl", "relowner"), kSequencesSql);
  }

  std::vector<std::string> claims(const Object& object) const override {
    return {relation_claim(object.name)};
  }

  std::string keeper(const Object& object, const Snapshot& state) const override {
    const Object* column = column_of(state.find(make_id(kSequenceLink, object.name)), state);
    return column != nullptr ? column->id() : Handler::keeper(object, state);
  }

  void create(const Object& to, Steps& steps) const override {
    const Snapshot& state = steps.changes().to();
    create_step(to, steps)
        .shows("", std::string(trim(stated_options(to.spec))))
        .sql("CREATE {}{}{}", to.spec.has("unlogged") ? "UNLOGGED " : "", reference(to),
             stated_options(to.spec));
    if (const Object* column = column_of(state.find(make_id(kSequenceLink, to.name)), state)) {
      continue_after_rows(to, qualified(to.name), *column, steps);
    }
  }

  void drop(const Object& from, Steps& steps) const override {
    const Changes& changes = steps.changes();
    Step& step = drop_step(from, steps);
    if (goes_with_column(from.name, changes)) {
      const Object* link = changes.from().find(make_id(kSequenceLink, from.name));
      step.wait_for(freed(column_of(link, changes.from())->id()));
    } else {
      step.sql("DROP {}", reference(from));
    }
  }

 private:
  void modify(const Object& from, const Object& to, Steps& steps) const override {
    change_sequence(qualified(to.name), from, to, steps);
    if (from.spec["unlogged"] != to.spec["unlogged"]) {
      const std::string after = to.spec.has("unlogged") ? "UNLOGGED" : "LOGGED";
      steps.follow(to, "set_" + to_lower(after), kAttach)
          .sql("ALTER {} SET {}", reference(to), after);
    }
  }
};

class SequenceLinkHandler : public Handler {
 public:
  SequenceLinkHandler() : Handler({.kind = kSequenceLink, .phase = kAttach, .is_property = true}) {}

  std::string extract(int /*version*/) const override {
    return R"(
      SELECT concat('owned/', objid), concat('1259/', objid), '',
        concat(refobjid::regclass, '.', quote_ident(attname)) AS column,
        concat('1259/', refobjid, '/', refobjsubid) AS needs
      FROM pg_sequence JOIN pg_depend ON classid = 1259 AND objid = seqrelid AND deptype = 'a'
        JOIN pg_attribute ON refclassid = 1259 AND attrelid = refobjid AND attnum = refobjsubid)";
  }

  ChangeAction react(const Object& /*from*/, const Object& cause,
                     const Changes& changes) const override {
    return changes.vanishes(cause.id()) ? ChangeAction::rebuilt : ChangeAction::kept;
  }

  bool is_folded(const Object& object, Side side, const Changes& changes) const override {
    const Object* column = column_of(&object, changes.from());
    return side == Side::from &&
           (column == nullptr || changes.action(column->id()) < ChangeAction::reshaped);
  }

  // A sequence and its table must have one owner.
  void create(const Object& to, Steps& steps) const override {
    const Changes& changes = steps.changes();
    Step& step =
        steps.create(to, "link_sequence", kAttach).shows("", for_display(to.spec["column"]));
    if (const Object* column = column_of(&to, changes.to())) {
      step.wait_for(owned(column->parent)).wait_for(owned(to.parent));
      const std::string owner = planned_owner(changes.to().at(column->parent), changes);
      if (!owner.empty() && !changes.options().owners) {
        step.sql("ALTER SEQUENCE {} OWNER TO {}", holder_of(to), owner);
      }
    }
    step.sql("ALTER SEQUENCE {} OWNED BY {}", holder_of(to), to.spec["column"]);
  }

  void drop(const Object& from, Steps& steps) const override {
    if (!goes_with_column(from.name, steps.changes())) {
      steps.drop(from, "unlink_sequence", kDropDependents)
          .shows(for_display(from.spec["column"]), "")
          .sql("ALTER SEQUENCE {} OWNED BY NONE", holder_of(from));
    }
  }
};

class IdentityHandler : public Handler {
 public:
  IdentityHandler()
      : Handler({.kind = kIdentity,
                 .phase = kColumns,
                 .securable = Securable::sequence,
                 .is_property = true,
                 .alterable = {"cache", "cycle", "generated", "increment", "maxvalue", "minvalue",
                               "sequence", "start"}}) {}

  std::string extract(int /*version*/) const override {
    return fmt::format(R"(
      SELECT concat('1259/', c.oid), concat('1259/', refobjid, '/', refobjsubid), '',
        c.oid::regclass AS sequence,
        (SELECT CASE attidentity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END FROM pg_attribute
         WHERE attrelid = refobjid AND attnum = refobjsubid) AS generated, {}, {}
      FROM {} WHERE d.objid IS NOT NULL)",
                       kOptionsSql, privileges_sql("relacl", "relowner"), kSequencesSql);
  }

  std::string reference(const Object& object) const override {
    return "SEQUENCE " + object.spec["sequence"];
  }

  std::vector<std::string> claims(const Object& object) const override {
    return {relation_claim(object.spec["sequence"])};
  }

  bool is_folded(const Object& /*object*/, Side /*side*/,
                 const Changes& /*changes*/) const override {
    return true;
  }

  void create(const Object& to, Steps& steps) const override {
    steps.create(to, "add_identity", kColumns)
        .wait_for(freed(make_id(kDefault, to.name)))
        .wait_for(required(to.parent))
        .shows("", for_display(identity_definition(to)))
        .sql("{} ADD {}", altering(to), identity_definition(to));
  }

  void drop(const Object& from, Steps& steps) const override {
    drop_step(from, steps).sql("{} DROP IDENTITY", altering(from));
  }

 private:
  static std::string altering(const Object& identity) {
    return fmt::format("ALTER TABLE {} ALTER COLUMN {}", holder_of(identity),
                       last_part(identity.name));
  }

  void furnish(const Object& to, Steps& steps) const override {
    continue_after_rows(to, to.spec["sequence"], steps.changes().to().at(to.parent), steps);
  }

  void modify(const Object& from, const Object& to, Steps& steps) const override {
    if (from.spec["sequence"] != to.spec["sequence"]) {
      steps.alter(from, to, "rename_sequence", kTypes)
          .wait_for(freed(claims(to).front()))
          .signal(freed(claims(from).front()))
          .shows(for_display(from.spec["sequence"]), for_display(to.spec["sequence"]))
          .sql("ALTER {} RENAME TO {}", reference(from), last_part(to.spec["sequence"]));
    }
    if (from.spec["generated"] != to.spec["generated"]) {
      steps.alter(from, to, "alter_identity", kColumns)
          .shows(from.spec["generated"], to.spec["generated"])
          .sql("{} SET GENERATED {}", altering(to), to.spec["generated"]);
    }
    const Object& named = precedes_its_column(from, to, steps.changes()) ? from : to;
    change_sequence(named.spec["sequence"], from, to, steps);
  }
};

}  // namespace

std::string identity_definition(const Object& identity) {
  const std::string& sequence = identity.spec["sequence"];
  const std::string usual =
      fmt::format("{}_{}_seq", unquote(last_part(leading_parts(identity.name))),
                  unquote(last_part(identity.name)));
  const std::string options =
      (unquote(last_part(sequence)) == usual ? "" : " SEQUENCE NAME " + sequence) +
      stated_options(identity.spec);
  return fmt::format("GENERATED {} AS IDENTITY{}", identity.spec["generated"],
                     options.empty() ? "" : " (" + options.substr(1) + ')');
}

void add_sequence_handlers(Handlers& all) {
  all.push_back(std::make_unique<SequenceHandler>());
  all.push_back(std::make_unique<SequenceLinkHandler>());
  all.push_back(std::make_unique<IdentityHandler>());
}

}  // namespace lockstep::schema::postgres
