#include "engines/mysql/schema/tables.h"

#include <algorithm>

#include <optional>
#include "base/text.h"
#include "engines/mysql/schema/alteration.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/definitions.h"
#include "engines/mysql/schema/foreign_keys.h"
#include "engines/mysql/schema/partitions.h"
#include "engines/mysql/schema/versioning.h"

namespace lockstep::schema::mysql {
namespace {

using namespace ddl;

std::string collation_clause(const std::string& collation) {
  return fmt::format("DEFAULT CHARSET={} COLLATE={}", collation.substr(0, collation.find('_')),
                     collation);
}

// The value that takes an option away.
std::string_view unset_value(const std::string& option) {
  static const std::map<std::string, std::string_view> values{
      {"AVG_ROW_LENGTH", "0"}, {"CHECKSUM", "0"},        {"COMMENT", "''"},
      {"COMPRESSION", "''"},   {"DELAY_KEY_WRITE", "0"}, {"ENCRYPTION", "'N'"},
      {"KEY_BLOCK_SIZE", "0"}, {"MAX_ROWS", "0"},        {"MIN_ROWS", "0"}};
  return values.contains(option) ? values.at(option) : "DEFAULT";
}

std::optional<Clause> change_of_options(const Object& from, const Object& to,
                                        const Changes& changes) {
  std::vector<std::string> before;
  std::vector<std::string> after;
  Clause clause{.type = "alter_table", .before = &from, .after = &to};
  for (const std::string& attribute : changes.differences(from, to)) {
    if (attribute == kCollation) {
      before.push_back(collation_clause(from.spec[kCollation]));
      after.push_back(collation_clause(to.spec[kCollation]));
    } else if (attribute.starts_with(kOptionPrefix)) {
      const std::string option = attribute.substr(kOptionPrefix.size());
      const auto setting = [&](const Object& table) {
        return fmt::format("{}={}", option,
                           table.spec.has(attribute) ? table.spec[attribute] : unset_value(option));
      };
      before.push_back(setting(from));
      after.push_back(setting(to));
      if (option != "COMMENT" && !option.starts_with("STATS_")) {
        clause.hazards.insert({Hazard::table_rewrite, Hazard::long_lock});
      }
      if (after.back() == "ENGINE=BLACKHOLE" || after.back() == "ENGINE=MEMORY") {
        clause.hazards.insert(Hazard::data_loss);
      }
    }
  }
  clause.from = join(before, " ");
  clause.to = clause.sql = join(after, " ");
  return after.empty() ? std::nullopt : std::optional(clause);
}

Clause change_of_versioning(const Object& from, const Object& to) {
  const bool adds = is_versioned(to);
  Clause clause{.type = adds ? "add_system_versioning" : "drop_system_versioning",
                .hazards = {Hazard::table_rewrite, Hazard::long_lock},
                .before = &from,
                .after = &to};
  if (const std::string period = system_period(adds ? to : from); !period.empty()) {
    clause.sql = adds ? "ADD " + period + ", " : "DROP PERIOD FOR SYSTEM_TIME, ";
  }
  clause.sql += adds ? "ADD SYSTEM VERSIONING" : "DROP SYSTEM VERSIONING";
  if (!adds) {
    clause.hazards.insert(Hazard::data_loss);
  }
  return clause;
}

std::vector<Clause> clauses_of_parts(const Object& table, const Changes& changes) {
  std::set<std::string> ids;
  for (const Side side : {Side::from, Side::to}) {
    for (const Object* part : changes.links(side).children(table.id())) {
      if (part->kind != kTrigger && changes.action(part->id()) != ChangeAction::kept &&
          (part->kind != kForeignKey || joins_its_table(*part, changes))) {
        ids.insert(part->id());
      }
    }
  }
  std::vector<Clause> clauses;
  for (const std::string& id : ids) {
    const Object* from = changes.from().find(id);
    if (changes.action(id) == ChangeAction::rebuilt && kind_of(id) != kColumn) {
      clauses.push_back(clause_of(std::exchange(from, nullptr), nullptr, changes));
    }
    clauses.push_back(clause_of(from, changes.to().find(id), changes));
  }
  return clauses;
}

}  // namespace

std::string create_table(const Snapshot& state, const Object& table) {
  std::vector<std::string> lines;
  for (const Object* column : columns_of(state, table)) {
    lines.push_back(definition_of(*column, table.spec[kCollation]));
  }
  for (const std::string_view kind : {kIndex, kCheck}) {
    for (const Object* part : parts_of(state, table, kind)) {
      lines.push_back(definition_of(*part, ""));
    }
  }
  lines.push_back(table.spec[kPeriods]);
  std::erase(lines, "");
  std::vector<std::string> options;
  for (const auto& [name, value] : table.spec) {
    if (name.starts_with(kOptionPrefix)) {
      options.push_back(name.substr(kOptionPrefix.size()) + '=' + value);
    }
  }
  options.insert(options.end(), {collation_clause(table.spec[kCollation]), table.spec[kFeatures],
                                 table.spec[kPartitioning]});
  std::erase(options, "");
  return fmt::format("CREATE TABLE {} (\n  {}\n) {}", quoted_name(table.name), join(lines, ",\n  "),
                     join(options, " "));
}

void alter_table(const Object& from, const Object& to, Steps& steps) {
  const Changes& changes = steps.changes();
  std::vector<Clause> clauses = clauses_of_parts(to, changes);
  if (std::optional<Clause> options = change_of_options(from, to, changes)) {
    clauses.push_back(std::move(*options));
  }
  if (is_versioned(from) != is_versioned(to)) {
    clauses.push_back(change_of_versioning(from, to));
  }
  if (changes.differs(from, to, kPartitioning) && !change_partitions(from, to, steps)) {
    clauses.push_back(repartitioning(from, to));
  }
  if (!clauses.empty()) {
    emit_alteration(std::move(clauses), alter_tables, steps);
  }
}

std::string check_freed(const Object& check) {
  return freed(make_id("check_name", to_lower(own_name(check.name))));
}

}  // namespace lockstep::schema::mysql
