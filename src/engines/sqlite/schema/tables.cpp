#include "engines/sqlite/schema/tables.h"

#include <algorithm>

#include "base/text.h"
#include "engines/sqlite/schema/canonical.h"
#include "engines/sqlite/schema/catalog.h"
#include "engines/sqlite/schema/virtual_tables.h"

namespace lockstep::schema::sqlite {
namespace {

using namespace ddl;

struct Edit {
  const Object* from;
  const Object* to;

  const Object& object() const { return from != nullptr ? *from : *to; }
};

std::string constraint_definition(const Object& constraint) {
  const std::string& label = constraint.spec[kLabel];
  return (label.empty() ? "" : "CONSTRAINT " + enclose(label, '"') + ' ') +
         constraint.spec[kDefinition];
}

std::string definition_of(const Object& object) {
  if (object.kind == kTable) {
    return object.spec[kOptions];
  }
  return object.kind == kColumn ? column_definition(object) : constraint_definition(object);
}

bool starts_with(const Object& constraint, std::string_view keyword) {
  return constraint.kind == kConstraint &&
         Cursor(tokenize(constraint.spec[kDefinition])).sees(keyword);
}

bool has_generated_column(const Snapshot& state, const Object& table) {
  return std::ranges::any_of(parts_of(state, table, kColumn),
                             [](const Object* column) { return column->spec.has(kGenerated); });
}

bool lacks_value(const Spec& column) {
  return column.has(kNotNull) && !column.has(kDefault) && !column.has(kGenerated) &&
         !column.has(kRowid);
}

// The limits of ADD COLUMN and DROP COLUMN, from SQLite's page on ALTER TABLE. Generated columns
// would have to come and go in the order of their dependencies.
bool is_alterable(const Edit& edit, const Changes& changes) {
  const Object& column = edit.object();
  if (column.kind != kColumn || (edit.from != nullptr && edit.to != nullptr) ||
      column.spec.has(kExtra)) {
    return false;
  }
  if (edit.to == nullptr) {
    return !has_generated_column(changes.from(), changes.from().at(column.parent));
  }
  const std::string value = to_upper(column.spec[kDefault]);
  return !value.starts_with('(') && !value.starts_with("CURRENT_") && !lacks_value(column.spec) &&
         !column.spec.has(kGenerated);
}

std::vector<Edit> edits_of(const std::string& table, const Changes& changes) {
  std::vector<Edit> edits;
  const auto add = [&](const std::string& id) {
    edits.push_back({changes.from().find(id), changes.to().find(id)});
  };
  if (changes.action(table) != ChangeAction::kept) {
    add(table);
  }
  for (const std::string_view kind : {kColumn, kConstraint}) {
    const std::string prefix = make_id(kind, std::string(name_of(table)) + '.');
    for (auto at = changes.all().lower_bound(prefix);
         at != changes.all().end() && at->first.starts_with(prefix); ++at) {
      add(at->first);
    }
  }
  return edits;
}

enum class Affinity { integer, text, blob, real, numeric };

Affinity affinity_of(const Object& column) {
  const std::string type = to_upper(column.spec[kType]);
  if (contains(type, "INT")) {
    return Affinity::integer;
  }
  if (contains(type, "CHAR") || contains(type, "CLOB") || contains(type, "TEXT")) {
    return Affinity::text;
  }
  if (contains(type, "BLOB") || type.empty()) {
    return Affinity::blob;
  }
  const bool is_real = contains(type, "REAL") || contains(type, "FLOA") || contains(type, "DOUB");
  return is_real ? Affinity::real : Affinity::numeric;
}

// A new affinity converts what is stored: '007' becomes 7, 1.0 becomes 1, and a large integer a
// rounded real.
bool converts_values(const Object& from, const Object& to) {
  // In a STRICT table, ANY holds whatever it is given.
  const bool holds_anything =
      equal_ignoring_case(from.spec[kType], "ANY") && !equal_ignoring_case(to.spec[kType], "ANY");
  const Affinity before = holds_anything ? Affinity::blob : affinity_of(from);
  const Affinity after = affinity_of(to);
  const bool stays_number = (after == Affinity::integer || after == Affinity::numeric) &&
                            (before == Affinity::integer || before == Affinity::numeric);
  return before != after && after != Affinity::blob && !stays_number &&
         (before != Affinity::integer || after != Affinity::text);
}

// Whether a generated column of the table may read another value once this one is changed.
bool alters_readers(const Object& from, const Object& to, const Changes& changes) {
  const auto reads_it = [&](const Object* column) {
    return changes.from().find(column->id()) != nullptr &&
           std::ranges::any_of(tokenize(column->spec[kGenerated]), [&](const Token& token) {
             return equal_ignoring_case(token.value(), own_name(to.name));
           });
  };
  return (affinity_of(from) != affinity_of(to) || changes.differs(from, to, kCollation)) &&
         std::ranges::any_of(columns_of(changes.to(), changes.to().at(to.parent)), reads_it);
}

bool loses_values(const Edit& edit, const Changes& changes) {
  if (edit.to == nullptr) {
    return !edit.from->spec.has(kGenerated);
  }
  const auto expression = [&](const Object& column, const Snapshot& state) {
    const std::string text = canonical_spec(column, state)[kGenerated];
    return text.substr(0, text.rfind(')') + 1);
  };
  return converts_values(*edit.from, *edit.to) || alters_readers(*edit.from, *edit.to, changes) ||
         (edit.to->spec.has(kGenerated) &&
          expression(*edit.from, changes.from()) != expression(*edit.to, changes.to()));
}

// Only in a STRICT table does the type ANY convert nothing.
bool starts_converting(const Object& from, const Object& to, const Changes& changes) {
  return contains(from.spec[kOptions], "STRICT") && !contains(to.spec[kOptions], "STRICT") &&
         std::ranges::any_of(columns_of(changes.to(), to), [](const Object* column) {
           return equal_ignoring_case(column->spec[kType], "ANY");
         });
}

std::set<Hazard> hazards_of(const Edit& edit, const Changes& changes) {
  if (edit.object().kind == kTable && starts_converting(*edit.from, *edit.to, changes)) {
    return {Hazard::data_loss, Hazard::may_fail};
  }
  if (edit.object().kind != kColumn) {
    return edit.to != nullptr ? std::set{Hazard::may_fail} : std::set<Hazard>();
  }
  if (edit.from == nullptr) {
    return lacks_value(edit.to->spec) ? std::set{Hazard::may_fail} : std::set<Hazard>();
  }
  std::set<Hazard> hazards;
  if (loses_values(edit, changes)) {
    hazards.insert(Hazard::data_loss);
  }
  if (edit.to != nullptr && edit.to->spec.has(kNotNull) && !edit.from->spec.has(kNotNull)) {
    hazards.insert(Hazard::may_fail);
  }
  return hazards;
}

bool counts_keys(const Snapshot& state, const Object& table) {
  const Object* key = primary_key_of(state, table);
  return key != nullptr &&
         std::ranges::any_of(tokenize(key->spec[kDefinition]),
                             [](const Token& each) { return each.is("AUTOINCREMENT"); });
}

// SQLite makes up a row id in place of NULL, but refuses a text.
std::string copied_value(const Object& from, const Object& to) {
  const std::string name = quoted_name(to.name);
  return to.spec.has(kRowid) && !from.spec.has(kNotNull) ? "ifnull(" + name + ", 'NULL')" : name;
}

// "(COLUMNS) SELECT VALUES". Row ids are copied too, since full-text indexes and applications keep
// them.
std::string copied_columns(const Object& from, const Object& to, const Changes& changes) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  bool has_hidden_rowid = !contains(from.spec[kOptions] + to.spec[kOptions], "WITHOUT ROWID");
  for (const Object* column : columns_of(changes.to(), to)) {
    const Object* before = changes.from().find(column->id());
    if (before != nullptr && !column->spec.has(kGenerated)) {
      names.push_back(quoted_name(column->name));
      values.push_back(copied_value(*before, *column));
      has_hidden_rowid = has_hidden_rowid && !column->spec.has(kRowid);
    }
  }
  if (has_hidden_rowid || names.empty()) {
    names.insert(names.begin(), "_rowid_");
    values.insert(values.begin(), "_rowid_");
  }
  return fmt::format("({})\n  SELECT {}", join(names, ", "), join(values, ", "));
}

// The procedure that SQLite documents. The legacy rename leaves views and other tables' triggers
// alone, so they need not be rebuilt too.
void write_rebuild(const Object& from, const Object& to, const Changes& changes, Step& step) {
  const std::string name = quoted_name(to.name);
  const std::string interim = "lockstep_new_" + own_name(to.name);
  step.sql("{}", create_table(changes.to(), to, enclose(interim, '"')));
  if (counts_keys(changes.from(), from) && counts_keys(changes.to(), to)) {
    step.sql(
        "INSERT INTO sqlite_sequence SELECT {}, seq FROM sqlite_sequence WHERE name = {} COLLATE "
        "NOCASE",
        enclose(interim, '\''), enclose(own_name(from.name), '\''));
  }
  // OR ABORT overrules an ON CONFLICT clause that would discard rows.
  step.sql("INSERT OR ABORT INTO {} {} FROM {}", enclose(interim, '"'),
           copied_columns(from, to, changes), name);
  step.sql("DROP TABLE {}", name).sql("PRAGMA legacy_alter_table = ON");
  step.sql("ALTER TABLE {} RENAME TO {}", enclose(interim, '"'), name);
  step.sql("PRAGMA legacy_alter_table = OFF");
  for (const Object* child : changes.links(Side::to).children(to.id())) {
    if ((child->kind == kIndex || child->kind == kTrigger) && !changes.appears(child->id())) {
      step.sql("{}", child->spec[kDefinition]);
    }
  }
}

// PRAGMA foreign_key_check only lists the rows, and this must fail on them. It runs last, when the
// parents' keys are in place.
void check_foreign_keys(const Object& table, Steps& steps) {
  steps.add(table, "validate_foreign_keys", create_views)
      .risks({Hazard::may_fail})
      .sql("CREATE TEMPORARY TABLE lockstep_check (n, CONSTRAINT {} CHECK (n = 0))",
           enclose(fmt::format("rows of {} break a foreign key", own_name(table.name)), '"'))
      .sql("INSERT INTO lockstep_check SELECT count(*) FROM pragma_foreign_key_check({})",
           enclose(own_name(table.name), '\''))
      .sql("DROP TABLE lockstep_check");
}

void rebuild(const Object& from, const Object& to, const std::vector<Edit>& edits, Steps& steps) {
  const Changes& changes = steps.changes();
  Step& step = steps.add(to, std::string(kRebuild), rebuild_tables);
  step.risks({Hazard::table_rewrite, Hazard::long_lock});
  std::string before;
  std::string after;
  bool adds_foreign_key = false;
  bool moves_row_ids = false;
  for (const Edit& edit : edits) {
    before += edit.from != nullptr ? definition_of(*edit.from) + '\n' : "";
    after += edit.to != nullptr ? definition_of(*edit.to) + '\n' : "";
    step.risks(hazards_of(edit, changes));
    moves_row_ids = moves_row_ids || (edit.to != nullptr && edit.to->spec.has(kRowid));
    adds_foreign_key = adds_foreign_key || (edit.to != nullptr && starts_with(*edit.to, "FOREIGN"));
  }
  step.shows(after.empty() ? "without " + std::string(trim(before)) : std::string(trim(before)),
             std::string(trim(after)));
  write_rebuild(from, to, changes, step);
  if (adds_foreign_key) {
    check_foreign_keys(to, steps);
  }
  if (moves_row_ids || step.operation.hazards.contains(Hazard::data_loss)) {
    refill_indexes_of(to, steps);
  }
}

}  // namespace

std::string quoted_name(std::string_view object_name) {
  return enclose(own_name(object_name), '"');
}

std::string column_definition(const Object& column) {
  std::string sql = quoted_name(column.name);
  const auto add = [&](std::string_view keyword, Attribute attribute) {
    sql += column.spec.has(attribute) ? fmt::format(" {}{}", keyword, column.spec[attribute]) : "";
  };
  add("", kType);
  add("", kExtra);
  sql += column.spec.has(kNotNull) ? " NOT NULL" : "";
  add("", "on_null");
  add("DEFAULT ", kDefault);
  add("COLLATE ", kCollation);
  add("GENERATED ALWAYS AS ", kGenerated);
  return sql;
}

std::string create_table(const Snapshot& state, const Object& table, const std::string& sql_name) {
  std::vector<std::string> lines;
  for (const Object* column : columns_of(state, table)) {
    lines.push_back(column_definition(*column));
  }
  Links::Objects constraints = parts_of(state, table, kConstraint);
  std::ranges::stable_partition(constraints,
                                [](const Object* each) { return starts_with(*each, "PRIMARY"); });
  for (const Object* constraint : constraints) {
    lines.push_back(constraint_definition(*constraint));
  }
  return std::string(trim(fmt::format("CREATE TABLE {} (\n  {}\n) {}", sql_name,
                                      join(lines, ",\n  "), table.spec[kOptions])));
}

void alter_table(const Object& from, const Object& to, Steps& steps) {
  const Changes& changes = steps.changes();
  const std::vector<Edit> edits = edits_of(to.id(), changes);
  if (!std::ranges::all_of(edits, [&](const Edit& each) { return is_alterable(each, changes); })) {
    rebuild(from, to, edits, steps);
    return;
  }
  for (const Edit& edit : edits) {
    const Object& column = edit.object();
    if (edit.to != nullptr) {
      Step& step = steps.add(column, "add_column", add_columns).shows("", column.spec[kType]);
      step.rank = fmt::format("{} {:>5}", to.id(), column.spec[kPosition]);
      step.sql("ALTER TABLE {} ADD COLUMN {}", quoted_name(to.name), column_definition(column));
    } else {
      steps.add(column, "drop_column", drop_columns)
          .shows(column.spec[kType], "")
          .risks({Hazard::data_loss, Hazard::table_rewrite})
          .sql("ALTER TABLE {} DROP COLUMN {}", quoted_name(to.name), quoted_name(column.name));
    }
  }
}

}  // namespace lockstep::schema::sqlite
