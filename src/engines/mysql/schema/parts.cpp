#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "engines/mysql/schema/canonical.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/definitions.h"
#include "engines/mysql/schema/tables.h"
#include "engines/mysql/schema/ties.h"
#include "engines/mysql/schema/types.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

// What one part's change adds to an ALTER TABLE.
struct Clause {
  std::string type;
  Phase phase;
  std::string sql;
  std::string from;
  std::string to;
  std::set<Hazard> hazards;
  std::string sequel;  // For an ALTER TABLE right after that one.
  bool needs_strict_mode = false;
};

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

// After the nearest column that is there by then.
std::string placement(const Object& column, const Changes& changes) {
  std::string clause = " FIRST";
  for (const Object* each : columns_of(changes.to(), changes.to().at(column.parent))) {
    if (position_of(*each) >= position_of(column)) {
      if (each != &column) {
        return clause;
      }
    } else if (changes.from().find(each->id()) != nullptr || column.spec.has(kGenerated) ||
               (!each->spec.has(kGenerated) && !counts(*each))) {
      clause = " AFTER " + quoted_name(each->name);
    }
  }
  return "";
}

Clause add_column(const Object& to, const Changes& changes) {
  Clause clause{.type = "add_column",
                .phase = to.spec.has(kGenerated) ? generate_columns : add_columns,
                .sql = "ADD COLUMN " + definition_in(changes.to(), to) + placement(to, changes),
                .to = unnamed_definition(changes.to(), to)};
  if (counts(to) || to.spec[kGenerated].ends_with("STORED")) {
    clause.hazards = {Hazard::table_rewrite, Hazard::long_lock};
  }
  // Existing rows would get a zero date, which a strict server refuses.
  if (to.spec[kType].starts_with("date") && to.spec.has(kNotNull) && !to.spec.has(kDefault)) {
    clause.hazards.insert(Hazard::may_fail);
  }
  return clause;
}

std::string expression_of(const Object& column) {
  const std::string text = canonical_spec(column)[kGenerated];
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
  clause.phase = generate_columns;
  clause.hazards.insert({Hazard::table_rewrite, Hazard::long_lock});
  clause.sql = fmt::format("DROP COLUMN {}, ADD COLUMN {}{}", quoted_name(from.name),
                           definition_in(changes.to(), added), placement(to, changes));
}

Clause modify_column(const Object& from, const Object& to, const Changes& changes) {
  const auto differs = [&](Attribute attribute) { return changes.differs(from, to, attribute); };
  Clause clause{.type = "alter_column",
                .phase = to.spec.has(kGenerated) ? generate_columns : alter_columns,
                .sql = "MODIFY COLUMN " + definition_in(changes.to(), to),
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

Clause drop_column(const Object& from) {
  const bool is_generated = from.spec.has(kGenerated);
  return {.type = "drop_column",
          .phase = is_generated ? drop_generated_columns : drop_columns,
          .sql = "DROP COLUMN " + quoted_name(from.name),
          .from = from.spec[kType],
          .hazards = is_generated ? std::set<Hazard>() : std::set{Hazard::data_loss}};
}

std::string noun_of(const Object& key) { return is_primary(key) ? "primary_key" : key.kind; }

Clause add_key(const Object& to, const Changes& changes) {
  Clause clause{.type = (to.kind == kIndex && !is_primary(to) ? "create_" : "add_") + noun_of(to),
                .phase = to.kind == kForeignKey ? add_foreign_keys : add_keys,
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
          .phase = from.kind == kForeignKey ? drop_foreign_keys : drop_keys,
          .sql = is_primary(from) ? "DROP PRIMARY KEY"
                                  : fmt::format("DROP {} {}", keyword, quoted_name(from.name)),
          .from = from.spec[kDefinition],
          .hazards = is_primary(from) ? std::set{Hazard::table_rewrite, Hazard::long_lock}
                                      : std::set<Hazard>()};
}

Clause clause_of(const Object* from, const Object* to, const Changes& changes) {
  if (to == nullptr) {
    return from->kind == kColumn ? drop_column(*from) : drop_key(*from);
  }
  if (from == nullptr) {
    return to->kind == kColumn ? add_column(*to, changes) : add_key(*to, changes);
  }
  return modify_column(*from, *to, changes);
}

// Without these modes, a NULL would become 0 or '', and a 0 in a new counter another number.
void write_clauses(const std::string& table, const std::vector<Clause>& clauses, Step& step) {
  const bool is_strict = std::ranges::any_of(clauses, &Clause::needs_strict_mode);
  if (is_strict) {
    step.sql("SET @lockstep_mode = @@sql_mode, sql_mode = CONCAT(@@sql_mode, ',{}')",
             "STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO");
  }
  for (const auto text : {&Clause::sql, &Clause::sequel}) {
    std::vector<std::string> lines;
    for (const Clause& clause : clauses) {
      lines.push_back(clause.*text);
      step.risks(clause.hazards);
    }
    if (std::erase(lines, ""); !lines.empty()) {
      step.sql("ALTER TABLE {}{}{}", quoted_name(name_of(table)), lines.size() > 1 ? "\n  " : " ",
               join(lines, ",\n  "));
    }
  }
  if (is_strict) {
    step.sql("SET sql_mode = @lockstep_mode");
  }
}

void change_together(const Object& table, const std::set<std::string>& ids, Steps& steps) {
  const Changes& changes = steps.changes();
  std::multimap<std::pair<Phase, int64_t>, Clause> ordered;
  const auto add = [&](const Object* from, const Object* to) {
    Clause clause = clause_of(from, to, changes);
    ordered.emplace(std::pair(clause.phase, to != nullptr ? position_of(*to) : 0),
                    std::move(clause));
  };
  for (const std::string& id : ids) {
    if (changes.action(id) == ChangeAction::rebuilt && kind_of(id) != kColumn) {
      add(changes.from().find(id), nullptr);
      add(nullptr, changes.to().find(id));
    } else {
      add(changes.from().find(id), changes.to().find(id));
    }
  }
  std::vector<Clause> clauses;
  std::vector<std::string> lines;
  for (const auto& [order, clause] : ordered) {
    clauses.push_back(clause);
    lines.push_back(clause.sequel.empty() ? clause.sql : clause.sequel);
  }
  const bool has_key = std::ranges::count(ids, kIndex, kind_of) > 0;
  Step& step = steps.add(table, has_key ? "alter_table_key" : "alter_table_parts", alter_columns);
  write_clauses(table.id(), clauses, step.outside_transaction().shows("", join(lines, "\n")));
}

// No statement can drop a foreign key and add one of the same name, so another name bridges the
// gap.
Clause replace_foreign_key(const Object& from, const Object& to, const Changes& changes) {
  Object interim = part_of(changes.to().at(to.parent), kForeignKey, "lockstep_interim");
  interim.spec = to.spec;
  Clause clause = add_key(to, changes);
  clause.type = "replace_foreign_key";
  clause.from = from.spec[kDefinition];
  clause.sequel = drop_key(interim).sql + ", " + clause.sql;
  clause.sql = drop_key(from).sql + ", " + add_key(interim, changes).sql;
  return clause;
}

Step& change_alone(const Object& part, const Clause& clause, Steps& steps) {
  Step& step = steps.add(part, clause.type, clause.phase).outside_transaction();
  write_clauses(part.parent, {clause}, step.shows(clause.from, clause.to));
  step.operation.takes_away = steps.changes().action(part.id()) == ChangeAction::dropped;
  return step;
}

void change_foreign_key(const Object* from, const Object* to, Steps& steps) {
  const Changes& changes = steps.changes();
  const Object& key = to != nullptr ? *to : *from;
  const Object* old = changes.from().find(key.id());
  const bool stays = old != nullptr && awaits_successor(*old, changes);
  const bool is_rebuilt = changes.action(key.id()) == ChangeAction::rebuilt;
  if (stays && is_rebuilt) {
    if (to != nullptr) {
      change_alone(key, replace_foreign_key(*old, *to, changes), steps);
    }
    return;
  }
  Clause clause = clause_of(from, to, changes);
  clause.phase = stays ? drop_replaced_foreign_keys : clause.phase;
  Step& step = change_alone(key, clause, steps);
  if (is_rebuilt && to == nullptr) {
    if (changes.options().online) {
      throw make_error("NOT_ONLINE",
                       "the server cannot make this change under foreign key {}, and nothing would "
                       "enforce the key until it is added again; stop writers, and plan without "
                       "--online",
                       key.name);
    }
    std::string& reason = step.takes_away().operation.reason;
    reason += reason.empty() ? "" : "; ";
    reason += "stop writers first, since nothing enforces the key until it is added again";
  }
}

}  // namespace

void change_part(const Object* from, const Object* to, Steps& steps) {
  const Changes& changes = steps.changes();
  const Object& part = to != nullptr ? *to : *from;
  if (part.kind == kForeignKey) {
    change_foreign_key(from, to, steps);
    return;
  }
  const std::set<std::string> tied = tied_changes(part.parent, changes);
  if (tied.contains(part.id())) {
    // A part that is rebuilt comes here twice.
    if (part.id() == *tied.begin() &&
        (to != nullptr || changes.action(part.id()) == ChangeAction::dropped)) {
      change_together(changes.to().at(part.parent), tied, steps);
    }
    return;
  }
  Step& step = change_alone(part, clause_of(from, to, changes), steps);
  if (part.kind == kColumn) {
    // A generated column uses only earlier ones, and a table has at most 4,096.
    step.rank = fmt::format("{} {:>5}", part.parent,
                            to != nullptr ? position_of(part) : 9999 - position_of(part));
  }
}

}  // namespace lockstep::schema::mysql
