#include "engines/mysql/schema/clauses.h"

#include <algorithm>

#include "base/text.h"
#include "engines/mysql/schema/canonical.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/definitions.h"
#include "engines/mysql/schema/ties.h"
#include "engines/mysql/schema/types.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

bool has_check(const Object& column) {
  return Cursor(tokenize(column.spec[kExtra])).skip_past("CHECK");
}
int64_t position_of(const Object& part) { return parse_integer(part.spec[kPosition]).value_or(0); }

std::string definition_in(const Snapshot& state, const Object& part) {
  return definition_of(part, state.at(part.parent).spec[kCollation]);
}

std::string unnamed_definition(const Snapshot& state, const Object& column) {
  return definition_in(state, column).substr(quoted_name(column.name).size() + 1);
}

// Columns are added in their order, so the one before it is there by then. One that only new
// columns follow is appended, which every server can do at once.
std::string placement(const Object& column, const Changes& changes) {
  std::string clause = " FIRST";
  for (const Object* each : columns_of(changes.to(), changes.to().at(column.parent))) {
    if (position_of(*each) < position_of(column)) {
      clause = " AFTER " + quoted_name(each->name);
    } else if (each != &column && changes.from().find(each->id()) != nullptr) {
      return clause;
    }
  }
  return "";
}

// While the table's collation changes, a column must not leave its own to that.
std::string stated_definition(const Object& column, const Changes& changes) {
  const std::string& inherited = changes.to().at(column.parent).spec[kCollation];
  return definition_of(
      column, inherited == changes.from().at(column.parent).spec[kCollation] ? inherited : "");
}

Clause add_column(const Object& to, const Changes& changes) {
  Clause clause{.type = "add_column",
                .place = Place::columns,
                .sql = "ADD COLUMN " + stated_definition(to, changes) + placement(to, changes),
                .to = unnamed_definition(changes.to(), to)};
  if (counts(to) || to.spec[kGenerated].ends_with("STORED")) {
    clause.hazards = {Hazard::table_rewrite, Hazard::long_lock};
  }
  // With a binary log, MySQL refuses to fill in what a replica would compute differently.
  if (const std::string preset = to_lower(to.spec[kDefault]);
      !preset.starts_with('\'') && (contains(preset, "uuid") || contains(preset, "rand("))) {
    clause.hazards.insert({Hazard::table_rewrite, Hazard::long_lock, Hazard::may_fail});
  }
  // Existing rows would get a zero date, which a strict server refuses.
  if (to.spec[kType].starts_with("date") && to.spec.has(kNotNull) && !to.spec.has(kDefault)) {
    clause.hazards.insert(Hazard::may_fail);
  }
  return clause;
}

std::string expression_of(const Object& column) {
  const std::string text = canonical_spec(column, {})[kGenerated];
  return text.substr(0, text.rfind(')') + 1);
}

// CHAR drops trailing spaces, BINARY adds zero bytes, and a SET is written in its labels' order.
bool respells_values(const Object& from, const Object& to) {
  const TypeName before(from.spec[kType]);
  const TypeName after(to.spec[kType]);
  if (before.is({"set"}) && after.is({"set"})) {
    std::vector<std::string> kept = after.arguments;
    std::erase_if(
        kept, [&](const auto& label) { return std::ranges::count(before.arguments, label) == 0; });
    return kept != before.arguments;
  }
  return after.is({"binary"}) ||
         (after.is({"char"}) && (before.is({"varchar"}) || before.name.ends_with("text")));
}

// A string that only gains room gives an expression the same values.
bool has_changing_input(const Object& generated, const Changes& changes) {
  return std::ranges::any_of(inputs_of(generated, changes.to()), [&](const Object* to) {
    const Object* from = changes.from().find(to->id());
    if (from == nullptr || to == &generated) {
      return false;
    }
    const bool is_varying =
        from->spec[kType].starts_with("varchar") && to->spec[kType].starts_with("varchar");
    return changes.differs(*from, *to, kCollation) ||
           (changes.differs(*from, *to, kType) && !is_varying) ||
           (to->spec.has(kGenerated) && expression_of(*from) != expression_of(*to));
  });
}

// Whether a generated column that the plan does not mention reads another value through this one.
bool alters_readers(const Object& column, const Changes& changes) {
  return std::ranges::any_of(
      columns_of(changes.to(), changes.to().at(column.parent)), [&](const Object* each) {
        return each->spec.has(kGenerated) && changes.from().find(each->id()) != nullptr &&
               std::ranges::count(inputs_of(*each, changes.to()), &column) > 0 &&
               has_changing_input(*each, changes);
      });
}

bool loses_values(const Object& from, const Object& to, const Changes& changes) {
  const bool is_converted =
      changes.differs(from, to, kType) || changes.differs(from, to, kCollation);
  // In any mode, the server puts a new number or the time in place of such a NULL.
  const bool fills_nulls = !from.spec.has(kNotNull) && to.spec.has(kNotNull) &&
                           (counts(to) || to.spec[kType].starts_with("timestamp"));
  // Outside strict mode the server cuts what does not fit, and it rounds in any mode.
  return (is_converted && !narrowing(capacity_of(from), capacity_of(to)).empty()) || fills_nulls ||
         (changes.differs(from, to, kType) && respells_values(from, to)) ||
         (to.spec.has(kGenerated) && expression_of(from) != expression_of(to)) ||
         (is_converted && alters_readers(to, changes));
}

// A virtual column that becomes plain is stored first, since MODIFY keeps a stored one's values.
void remake_column(const Object& from, const Object& to, const Changes& changes, Clause& clause) {
  Object added = to;
  if (!to.spec.has(kGenerated)) {
    const std::string& generation = from.spec[kGenerated];
    added.spec = {{"type", to.spec[kType]},
                  {"collation", to.spec[kCollation]},
                  {"generated", generation.substr(0, generation.rfind(' ')) + " STORED"}};
    clause.sequel = clause.sql;
  }
  clause.hazards.insert({Hazard::table_rewrite, Hazard::long_lock});
  clause.sql = fmt::format("DROP COLUMN {}, ADD COLUMN {}{}", quoted_name(from.name),
                           stated_definition(added, changes), placement(to, changes));
}

Clause modify_column(const Object& from, const Object& to, const Changes& changes) {
  const auto differs = [&](Attribute attribute) { return changes.differs(from, to, attribute); };
  Clause clause{.type = "alter_column",
                .place = Place::columns,
                .sql = "MODIFY COLUMN " + stated_definition(to, changes),
                .from = unnamed_definition(changes.from(), from),
                .to = unnamed_definition(changes.to(), to)};
  if (changes.differences(from, to).size() == 1 && !differs(kExtra) && !differs(kGenerated)) {
    const std::string attribute = *changes.differences(from, to).begin();
    clause.type += attribute == kNotNull ? "_nullability" : '_' + attribute;
    if (attribute == kType || attribute == kCollation) {
      clause.from = from.spec[attribute];
      clause.to = to.spec[attribute];
    }
  }
  if (differs(kType) || differs(kCollation) || differs(kNotNull) || differs(kGenerated) ||
      counts(from) != counts(to)) {
    clause.hazards = {Hazard::table_rewrite, Hazard::long_lock};
  }
  clause.drops_default = from.spec.has(kDefault) && !to.spec.has(kDefault);
  clause.needs_strict_mode =
      (differs(kNotNull) && to.spec.has(kNotNull)) || (counts(to) && !counts(from));
  if (differs(kCollation) || clause.needs_strict_mode || (differs(kExtra) && has_check(to))) {
    clause.hazards.insert(Hazard::may_fail);
  }
  if (loses_values(from, to, changes)) {
    clause.hazards.insert({Hazard::data_loss, Hazard::may_fail});
  }
  if (is_remade(to.id(), changes)) {
    remake_column(from, to, changes, clause);
  }
  return clause;
}

// Whether remake_column still needs it, to store the values of a column that becomes plain.
bool is_last_read(const Object& input, const Changes& changes) {
  return std::ranges::any_of(
      columns_of(changes.from(), changes.from().at(input.parent)), [&](const Object* each) {
        return is_remade(each->id(), changes) &&
               !changes.to().at(each->id()).spec.has(kGenerated) &&
               std::ranges::count(inputs_of(*each, changes.from()), &input) > 0;
      });
}

Clause drop_column(const Object& from, const Changes& changes) {
  const bool is_generated = from.spec.has(kGenerated);
  Clause clause{.type = "drop_column",
                .place = Place::dropped_columns,
                .from = from.spec[kType],
                .hazards = is_generated ? std::set<Hazard>() : std::set{Hazard::data_loss}};
  (is_last_read(from, changes) ? clause.sequel : clause.sql) =
      "DROP COLUMN " + quoted_name(from.name);
  return clause;
}

std::string noun_of(const Object& key) { return is_primary(key) ? "primary_key" : key.kind; }

Clause add_key(const Object& to, const Changes& changes) {
  Clause clause{.type = (to.kind == kIndex && !is_primary(to) ? "create_" : "add_") + noun_of(to),
                .place = to.kind == kForeignKey ? Place::foreign_keys : Place::keys,
                .sql = "ADD " + definition_of(to, ""),
                .to = to.spec[kDefinition]};
  const std::string& keyword = to.spec[kIndexKind];
  if (changes.appears(to.parent) || keyword == "KEY") {
    return clause;
  }
  if (keyword != "UNIQUE KEY") {
    clause.hazards = {Hazard::table_rewrite, Hazard::long_lock};
  }
  if (keyword != "FULLTEXT KEY") {
    clause.hazards.insert(Hazard::may_fail);
  }
  return clause;
}

Clause drop_key(const Object& from) {
  const std::string keyword = from.kind == kIndex   ? "INDEX"
                              : from.kind == kCheck ? "CONSTRAINT"
                                                    : "FOREIGN KEY";
  return {.type = "drop_" + noun_of(from),
          .place = from.kind == kForeignKey ? Place::dropped_foreign_keys : Place::dropped_keys,
          .sql = is_primary(from) ? "DROP PRIMARY KEY"
                                  : fmt::format("DROP {} {}", keyword, quoted_name(from.name)),
          .from = from.spec[kDefinition],
          .hazards = is_primary(from) ? std::set{Hazard::table_rewrite, Hazard::long_lock}
                                      : std::set<Hazard>()};
}

}  // namespace

Clause clause_of(const Object* from, const Object* to, const Changes& changes) {
  Clause clause;
  if (to == nullptr) {
    clause = from->kind == kColumn ? drop_column(*from, changes) : drop_key(*from);
  } else if (from == nullptr) {
    clause = to->kind == kColumn ? add_column(*to, changes) : add_key(*to, changes);
  } else {
    clause = modify_column(*from, *to, changes);
  }
  clause.before = from;
  clause.after = to;
  return clause;
}

}  // namespace lockstep::schema::mysql
