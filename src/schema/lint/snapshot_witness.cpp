#include "schema/lint/snapshot_witness.h"

#include <fmt/format.h>
#include <algorithm>
#include "base/text.h"
#include "schema/ddl/cursor.h"
#include "schema/ddl/names.h"

namespace lockstep::schema::lint {
namespace {

using across::ColumnOutline;
using across::TableOutline;

std::string take_relation(ddl::Cursor& cursor) {
  cursor.accept("IF EXISTS");
  std::string name = cursor.take_value();
  return ddl::display(cursor.accept(".") ? cursor.take_value() : name);
}

// The table that the statement alters, indexes or replaces. The cursor is left after its name.
std::string take_subject(ddl::Cursor& cursor) {
  const bool is_index = cursor.peek().is_any({"CREATE", "DROP"}) &&
                        (cursor.peek(1).is("INDEX") || cursor.peek(2).is("INDEX"));
  const bool is_table = cursor.peek().is_any({"ALTER", "OPTIMIZE", "REPLACE"}) ||
                        cursor.sees("CREATE OR REPLACE TABLE");
  return (is_index && cursor.skip_past("ON")) || (is_table && cursor.skip_past("TABLE"))
             ? take_relation(cursor)
             : "";
}

const ColumnOutline* find_column(const TableOutline& table, const std::string& name) {
  const auto found = std::ranges::find_if(table.columns, [&](const ColumnOutline& each) {
    return equal_ignoring_case(each.name, name);
  });
  return found == table.columns.end() ? nullptr : &*found;
}

// In two states that are read alike, most objects are equal as they stand.
std::set<std::string> changed_tables(const Snapshot& before, const Snapshot& after) {
  std::set<std::string> names;
  for (const auto& [one, other] : {std::pair(&before, &after), std::pair(&after, &before)}) {
    for (const auto& [id, object] : one->objects) {
      const Object* twin = other->find(id);
      if (kind_of(object.parent) == kTable && (twin == nullptr || twin->spec != object.spec)) {
        names.emplace(name_of(object.parent));
      }
    }
  }
  return names;
}

void judge_column(const std::string& name, const ColumnOutline& before, const ColumnOutline& after,
                  Findings& findings) {
  if (const std::string loss =
          before.type == after.type ? "" : narrowing(before.holds, after.takes);
      !loss.empty()) {
    findings.push_back({kDataLoss, name,
                        fmt::format("{} goes from {} to {}, which cuts or refuses values: {}", name,
                                    before.type, after.type, loss),
                        "check that every value fits, and then accept this"});
  }
  if (after.not_null && !before.not_null) {
    findings.push_back({kMayFail, name, "existing rows may hold NULL in " + name,
                        "fill those rows first, and then accept this"});
  } else if (after.not_null && before.fills_itself && !after.fills_itself) {
    findings.push_back(default_dropped(name));
  }
}

Finding new_rule(const std::string& table, const std::string& rule) {
  return {kMayFail, table, fmt::format("existing rows of {} may break its new {}", table, rule),
          "find and mend such rows first, and then accept this"};
}

std::vector<across::Key> keys_of(const TableOutline& table) {
  std::vector<across::Key> keys = table.unique_keys;
  keys.push_back(table.primary_key);
  std::erase(keys, across::Key());
  return keys;
}

// A new column without a default holds only NULL, which breaks no key.
void judge_keys(const std::string& name, const TableOutline& old, const TableOutline& before,
                const TableOutline& after, Findings& findings) {
  for (const across::Key& key : keys_of(after)) {
    const auto implies_it = [&](const across::Key& known) {
      return std::ranges::all_of(
          known, [&](const std::string& each) { return std::ranges::count(key, each) > 0; });
    };
    const auto is_empty = [&](const std::string& each) {
      const ColumnOutline* column = find_column(after, each);
      return column != nullptr && find_column(old, each) == nullptr && !column->fills_itself &&
             !column->not_null;
    };
    if (std::ranges::none_of(keys_of(before), implies_it) &&
        std::ranges::none_of(keys_of(old), implies_it) && std::ranges::none_of(key, is_empty)) {
      findings.push_back(new_rule(name, "key (" + join(key, ", ") + ')'));
    }
  }
}

}  // namespace

void SnapshotWitness::start_migration() {
  if (!state_) {
    state_ = scratch_.read();
  }
  const Links links(*state_);
  old_tables_.clear();
  old_ids_.clear();
  for (const auto& [id, object] : state_->objects) {
    if (object.kind == kTable) {
      old_tables_[object.name] = {object.name, engine_.outline(object, *state_, links)};
    } else if (object.parent.empty()) {
      old_ids_.insert(id);
    }
  }
}

const SnapshotWitness::OldTable* SnapshotWitness::find_old(const std::string& name) const {
  const auto found = std::ranges::find_if(
      old_tables_, [&](const auto& entry) { return equal_ignoring_case(entry.first, name); });
  return found == old_tables_.end() ? nullptr : &found->second;
}

Findings SnapshotWitness::run(const SqlFile& statement) {
  const Tokens tokens = tokenize(statement.text, rules_);
  ddl::Cursor cursor(tokens);
  const OldTable* subject = find_old(take_subject(cursor));
  Findings findings = execute(statement, tokens, subject != nullptr ? subject->name : "");
  for (const Sweep& sweep : sweeps_of(statement, tokens)) {
    if (const OldTable* table = find_old(ddl::display(sweep.table))) {
      findings.push_back(sweep.finding(table->name));
    }
  }
  note_copy(tokens);
  if (!tokens.at(0).is_any(
          {"CREATE", "ALTER", "DROP", "RENAME", "EXCHANGE", "REPLACE", "DETACH", "CALL"})) {
    return findings;
  }
  if (subject != nullptr && tokens[0].is("ALTER")) {
    judge_clauses(cursor.rest(), *subject, findings);
  } else if (subject != nullptr &&
             (tokens[0].is("REPLACE") || ddl::Cursor(tokens).sees("CREATE OR REPLACE TABLE"))) {
    findings.push_back(dropped_with_data(kTable, subject->name));
  }
  const Snapshot before = std::exchange(*state_, scratch_.read());
  follow_renames(tokens, findings);
  judge_changes(before, tokens, findings);
  return findings;
}

bool SnapshotWitness::has(const std::string& name) {
  return std::ranges::any_of(state_->objects, [&](const auto& entry) {
    return equal_ignoring_case(entry.second.name, name);
  });
}

// Also those of the procedure that it calls.
std::vector<Sweep> SnapshotWitness::sweeps_of(const SqlFile& statement, Span tokens) const {
  ddl::Cursor cursor(tokens);
  const std::string called = cursor.accept("CALL") ? take_relation(cursor) : "";
  for (const auto& [id, object] : state_->objects) {
    if (!called.empty() && equal_ignoring_case(id, make_id("procedure", called))) {
      return sweeps_in_body(object.spec["definition"], rules_);
    }
  }
  return sweeps_in(statement.text, rules_);
}

// INSERT INTO copy SELECT ... FROM table, of all its rows.
void SnapshotWitness::note_copy(Span tokens) {
  ddl::Cursor cursor(tokens);
  if (cursor.sees("INSERT") && cursor.skip_past("INTO")) {
    const std::string copy = take_relation(cursor);
    const std::vector<std::string> columns = ddl::names_in(cursor.take_inside());
    const auto source =
        cursor.skip_past("FROM") ? old_tables_.find(take_relation(cursor)) : old_tables_.end();
    if (source != old_tables_.end() && find_old(copy) == nullptr && !cursor.skip_past("WHERE")) {
      source->second.copy = copy;
      source->second.copied_columns = columns;
    }
  }
}

void SnapshotWitness::follow_renames(Span tokens, Findings& findings) {
  const auto move = [&](const std::string& from, const std::string& to) {
    for (auto& [name, table] : old_tables_) {
      table.copy = table.copy == from ? to : table.copy;
    }
    if (auto node = old_tables_.extract(from)) {
      findings.push_back(name_removed(kTable, node.mapped().name));
      node.key() = to;
      old_tables_.insert(std::move(node));
    }
  };
  ddl::Cursor cursor(tokens);
  if (cursor.accept("EXCHANGE TABLES")) {
    const std::string one = take_relation(cursor);
    const std::string other = cursor.accept("AND") ? take_relation(cursor) : one;
    move(one, " ");
    move(other, one);
    move(" ", other);
  } else if (cursor.accept("RENAME TABLE")) {
    do {
      const std::string from = take_relation(cursor);
      move(from, cursor.accept("TO") ? take_relation(cursor) : from);
    } while (cursor.accept(","));
  } else if (const std::string from = take_subject(cursor);
             cursor.skip_past("RENAME") &&
             (cursor.accept("TO") || cursor.accept("AS") || cursor.rest().size() == 1)) {
    move(from, take_relation(cursor));
  }
}

// What leaves no trace in the schema: a column that is dropped and added again, or rows that go.
void SnapshotWitness::judge_clauses(Span tokens, const OldTable& table, Findings& findings) const {
  for (const Span item :
       ddl::split_list(tokens.subspan(ddl::Cursor(tokens).sees("ON CLUSTER") ? 3 : 0))) {
    ddl::Cursor clause(ddl::Cursor(item).sees("(") ? ddl::Cursor(item).take_inside() : item);
    const bool removes =
        clause.peek().is_any({"DROP", "CLEAR", "TRUNCATE", "REPLACE"}) && !clause.take().empty();
    clause.accept("IF EXISTS");
    if (removes && clause.peek().is_any({"PARTITION", "PART"})) {
      findings.push_back({kDataLoss, table.name, "deletes the rows of a partition of " + table.name,
                          "keep a copy, and then accept this"});
    } else if (clause.sees("DELETE WHERE") && clause.peek(2).is_any({"1", "TRUE"})) {
      findings.push_back(emptied(table.name));
    } else if (clause.sees("MODIFY TTL") && !ddl::Cursor(clause).skip_past("TO") &&
               !ddl::Cursor(clause).skip_past("RECOMPRESS")) {
      findings.push_back(
          {kDataLoss, table.name,
           fmt::format("deletes the rows of {} that its new TTL has passed", table.name),
           "count those rows, and then accept this"});
    } else if (removes && (clause.accept("COLUMN") || clause.rest().size() == 1)) {
      const std::string name = take_relation(clause);
      const ColumnOutline* column = find_column(table.outline, ddl::own_name(name));
      if (column != nullptr) {
        findings.push_back(dropped_with_data(kColumn, table.name + '.' + name));
      }
    }
  }
}

void SnapshotWitness::judge_changes(const Snapshot& before, Span tokens, Findings& findings) {
  for (const std::string& id : old_ids_) {
    if (before.find(id) != nullptr && state_->find(id) == nullptr) {
      findings.push_back(
          name_removed(replace_all(kind_of(id), "_", " "), std::string(name_of(id))));
    }
  }
  const bool renames = std::ranges::any_of(
      tokens, [](const Token& token) { return token.is_any({"RENAME", "CHANGE", "EXCHANGE"}); });
  for (const std::string& name : changed_tables(before, *state_)) {
    const std::string id = make_id(kTable, name);
    if (!old_tables_.contains(name) || before.find(id) == nullptr) {
      continue;
    }
    if (state_->find(id) == nullptr) {
      judge_drop(old_tables_.at(name), findings);
      old_tables_.erase(name);
    } else if (!tokens[0].is_any({"RENAME", "EXCHANGE"})) {
      judge_table(name, before, renames, findings);
    }
  }
}

// A table whose rows were copied first is being rebuilt, and loses only what the copy lacks.
void SnapshotWitness::judge_drop(const OldTable& table, Findings& findings) const {
  const Object* copy = state_->find(make_id(kTable, table.copy));
  if (copy == nullptr) {
    findings.push_back(dropped_with_data(kTable, table.name));
    return;
  }
  findings.push_back(
      {kTableRewrite, table.name,
       fmt::format("{} is copied and replaced, which takes a time that grows with it", table.name),
       "stop its writers first, and then accept this"});
  findings.push_back(name_removed(kTable, table.name));
  const TableOutline after = engine_.outline(*copy, *state_, Links(*state_));
  for (const ColumnOutline& column : table.outline.columns) {
    const std::string name = table.name + '.' + ddl::display(column.name);
    const Object* twin = ddl::find_column(*state_, *copy, column.name);
    const bool is_filled = table.copied_columns.empty() ||
                           (twin != nullptr && twin->spec.has("generated")) ||
                           std::ranges::any_of(table.copied_columns, [&](const std::string& each) {
                             return equal_ignoring_case(each, column.name);
                           });
    const ColumnOutline* kept = find_column(after, column.name);
    kept == nullptr || !is_filled ? findings.push_back(dropped_with_data(kColumn, name))
                                  : judge_column(name, column, *kept, findings);
  }
}

void SnapshotWitness::judge_table(const std::string& name, const Snapshot& before,
                                  bool renames_columns, Findings& findings) {
  OldTable& old = old_tables_.at(name);
  const std::string id = make_id(kTable, name);
  const Links links(*state_);
  const TableOutline earlier = engine_.outline(before.at(id), before, Links(before));
  const TableOutline now = engine_.outline(state_->at(id), *state_, links);
  bool has_renamed = false;
  for (size_t i = 0; i < earlier.columns.size(); ++i) {
    const ColumnOutline& column = earlier.columns[i];
    const std::string shown = old.name + '.' + ddl::display(column.name);
    const auto own = std::ranges::find(old.outline.columns, column.name, &ColumnOutline::name);
    if (own == old.outline.columns.end()) {
      continue;
    }
    if (const ColumnOutline* kept = find_column(now, column.name)) {
      judge_column(shown, column, *kept, findings);
    } else if (renames_columns && i < now.columns.size() &&
               find_column(earlier, now.columns[i].name) == nullptr) {
      findings.push_back(name_removed(kColumn, shown));
      judge_column(shown, column, now.columns[i], findings);
      own->name = now.columns[i].name;
      has_renamed = true;
    } else {
      findings.push_back(dropped_with_data(kColumn, shown));
    }
  }
  for (const ColumnOutline& column : now.columns) {
    if (column.not_null && !column.fills_itself && find_column(earlier, column.name) == nullptr &&
        find_column(old.outline, column.name) == nullptr) {
      findings.push_back(required_without_default(old.name + '.' + ddl::display(column.name)));
    }
  }
  if (has_renamed) {
    return;  // Every rule on the column reads differently now.
  }
  judge_keys(old.name, old.outline, earlier, now, findings);
  for (const Object* part : links.children(id)) {
    if ((part->kind == "check" || part->kind == "foreign_key") &&
        before.find(part->id()) == nullptr) {
      findings.push_back(
          new_rule(old.name, replace_all(part->kind, "_", " ") + ' ' + ddl::own_name(part->name)));
    }
  }
}

}  // namespace lockstep::schema::lint
