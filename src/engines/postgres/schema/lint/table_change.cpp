#include "engines/postgres/schema/lint/table_change.h"

#include <fmt/format.h>
#include <algorithm>
#include "engines/postgres/schema/type_names.h"

namespace lockstep::schema::postgres {
namespace {

using lint::Findings;

std::string_view noun_for(const RelationEntry& relation) {
  if (relation.holds_rows()) {
    return "table";
  }
  return relation.kind == 'S' ? "sequence" : "view";
}

const ColumnEntry* column_in(const RelationEntry& relation, const std::string& number) {
  const auto found = relation.columns.find(number);
  return found == relation.columns.end() ? nullptr : &found->second;
}

bool is_retyped(const TableChange& change, const std::string& number) {
  const ColumnEntry* before = column_in(change.before, number);
  const ColumnEntry* after = column_in(*change.after, number);
  return before != nullptr && after != nullptr && before->type != after->type;
}

void judge_type(const std::string& name, const ColumnEntry& before, const ColumnEntry& after,
                bool converts, Findings& findings) {
  const std::set<Hazard> hazards = convert("", before.type, after.type, {}, false).hazards;
  const std::string change = fmt::format("{} goes from {} to {}", name, canonical_type(before.type),
                                         canonical_type(after.type));
  const bool may_fail = hazards.contains(Hazard::may_fail);
  if (hazards.contains(Hazard::data_loss) ||
      (may_fail && converts && parse_type(after.type).is_string())) {
    findings.push_back({lint::kDataLoss, name, change + ", which may round or cut values",
                        "check that every value stays the same, and then accept this"});
  } else if (may_fail) {
    findings.push_back({lint::kMayFail, name, change + ", which existing values may not fit",
                        "add a check of the new limit as NOT VALID, and validate it"});
  }
}

void judge_old_column(const TableChange& change, const std::string& number, bool converts,
                      Findings& findings) {
  const ColumnEntry& before = change.before.columns.at(number);
  const ColumnEntry* after = column_in(*change.after, number);
  const std::string name = change.old.name + '.' + change.old.columns.at(number).name;
  if (after == nullptr && change.old.holds_rows() && !before.is_generated) {
    findings.push_back(lint::dropped_with_data("column", name));
  } else if (after == nullptr || after->name != before.name ||
             change.after->name != change.before.name) {
    findings.push_back(lint::name_removed("column", name));
  }
  if (after != nullptr && after->type != before.type && change.is_rewritten()) {
    judge_type(name, before, *after, converts, findings);
  }
}

void judge_not_null(const TableChange& change, const std::string& number, Findings& findings) {
  const ColumnEntry* before = column_in(change.before, number);
  const ColumnEntry& after = change.after->columns.at(number);
  const std::string name = change.old.name + '.' + after.name;
  if (before == nullptr && !after.fills_itself) {
    findings.push_back(lint::required_without_default(name));
  } else if (before != nullptr && !before->not_null && change.is_scanned) {
    findings.push_back(
        {lint::kMayFail, name, "existing rows may hold NULL in " + name,
         "fill those rows, and prove it with a validated CHECK (... IS NOT NULL) first"});
  } else if (before != nullptr && before->not_null && before->fills_itself && !after.fills_itself) {
    findings.push_back(lint::default_dropped(name));
  }
}

// A change of type makes the rules on the column anew.
std::vector<const RuleEntry*> new_rules(const TableChange& change) {
  std::vector<const RuleEntry*> rules;
  for (const auto& [definition, rule] : change.after->rules) {
    if (!change.before.rules.contains(definition) &&
        std::ranges::none_of(
            rule.columns, [&](const std::string& number) { return is_retyped(change, number); })) {
      rules.push_back(&rule);
    }
  }
  return rules;
}

// A new column without a default holds only NULL, which breaks no rule.
bool may_be_broken(const RuleEntry& rule, const TableChange& change) {
  return rule.columns.empty() || std::ranges::any_of(rule.columns, [&](const std::string& number) {
           const ColumnEntry* column = column_in(*change.after, number);
           return column == nullptr || column->fills_itself ||
                  change.before.columns.contains(number);
         });
}

}  // namespace

bool TableChange::has_rebuilt_index() const {
  return after != nullptr && !is_emptied &&
         std::ranges::any_of(after->index_files, [&](const auto& index) {
           const auto found = before.index_files.find(index.first);
           return found != before.index_files.end() && found->second != index.second;
         });
}

void judge(const TableChange& change, bool converts, Findings& findings) {
  const RelationEntry& old = change.old;
  if (change.after == nullptr && old.holds_rows()) {
    findings.push_back(lint::dropped_with_data("table", old.name));
    return;
  }
  if ((change.after == nullptr || change.after->name != change.before.name) && !old.is_part) {
    findings.push_back(lint::name_removed(noun_for(old), old.name));
  }
  if (change.is_emptied) {
    findings.push_back(lint::emptied(old.name));
  }
  // A partition's columns change with its parent's.
  if (old.is_part || old.kind == 'S') {
    return;
  }
  for (const auto& [number, column] : old.columns) {
    if (change.after == nullptr) {
      findings.push_back(lint::name_removed("column", old.name + '.' + column.name));
    } else if (change.before.columns.contains(number)) {
      judge_old_column(change, number, converts, findings);
    }
  }
  if (change.after == nullptr) {
    return;
  }
  for (const auto& [number, column] : change.after->columns) {
    if (column.not_null) {
      judge_not_null(change, number, findings);
    }
  }
  for (const RuleEntry* rule :
       change.is_scanned ? new_rules(change) : std::vector<const RuleEntry*>()) {
    if (may_be_broken(*rule, change)) {
      findings.push_back(
          {lint::kMayFail, old.name,
           fmt::format("existing rows of {} may break {}", old.name, rule->name),
           "find and mend such rows first, and add it in the way that blocks nobody"});
    }
  }
}

std::string safe_way(const TableChange& change) {
  if (change.after->kind == 'm' && change.is_rewritten()) {
    return "use REFRESH MATERIALIZED VIEW CONCURRENTLY, which needs a unique index";
  }
  for (const auto& [number, column] : change.after->columns) {
    const ColumnEntry* before = column_in(change.before, number);
    if (is_retyped(change, number)) {
      return "add a column of the new type, fill it in batches, and move the code to it";
    }
    if (before == nullptr && change.is_rewritten()) {
      return "add the column with a plain type and no computed value, then set its default and "
             "fill it in batches";
    }
    if (before != nullptr && column.not_null && !before->not_null && new_rules(change).empty()) {
      return "add CHECK (... IS NOT NULL) NOT VALID, validate it in a later transaction, and then "
             "SET NOT NULL";
    }
  }
  for (const RuleEntry* rule : new_rules(change)) {
    if (rule->type == 'c' || rule->type == 'f') {
      return "add the constraint as NOT VALID, and VALIDATE it in a later transaction";
    }
    if (rule->type == 'p' || rule->type == 'u') {
      return "CREATE UNIQUE INDEX CONCURRENTLY, and then ADD CONSTRAINT ... USING INDEX";
    }
  }
  if (change.is_rewritten()) {
    return "run it when the table can be out of service, and accept this";
  }
  if (change.has_rebuilt_index()) {
    return "use REINDEX CONCURRENTLY";
  }
  return change.after->index_files.size() > change.before.index_files.size()
             ? "use CREATE INDEX CONCURRENTLY"
             : "";
}

}  // namespace lockstep::schema::postgres
