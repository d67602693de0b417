#include "engines/mysql/schema/tables.h"

#include <algorithm>

#include "base/text.h"
#include "engines/mysql/schema/catalog.h"
#include "engines/mysql/schema/definitions.h"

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

void repartition(const Object& from, const Object& to, Steps& steps) {
  const std::string& wanted = to.spec[kPartitioning];
  const auto add = [&](Phase phase, const std::string& clause) -> Step& {
    return steps.add(to, "alter_table_partitioning", phase)
        .outside_transaction()
        .risks({Hazard::table_rewrite, Hazard::long_lock})
        .sql("ALTER TABLE {} {}", quoted_name(to.name), clause);
  };
  // The old partitioning ties down its columns and every unique key.
  const Links::Objects& parts = steps.changes().links(Side::from).children(from.id());
  const bool parts_change = std::ranges::any_of(parts, [&](const Object* part) {
    return steps.changes().action(part->id()) != ChangeAction::kept;
  });
  if (from.spec.has(kPartitioning) && (wanted.empty() || parts_change)) {
    add(drop_tables, "REMOVE PARTITIONING").shows(from.spec[kPartitioning], "none");
  }
  if (!wanted.empty()) {
    add(partition_tables, wanted).shows("", wanted).risks({Hazard::may_fail});
  }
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
  std::vector<std::string> before;
  std::vector<std::string> after;
  std::set<Hazard> hazards;
  for (const std::string& attribute : steps.changes().differences(from, to)) {
    if (attribute == kPartitioning) {
      repartition(from, to, steps);
    } else if (attribute == kCollation) {
      before.push_back(collation_clause(from.spec[kCollation]));
      after.push_back(collation_clause(to.spec[kCollation]));
    } else if (attribute.starts_with(kOptionPrefix)) {
      const std::string option = attribute.substr(kOptionPrefix.size());
      const auto clause = [&](const Object& table) {
        return fmt::format("{}={}", option,
                           table.spec.has(attribute) ? table.spec[attribute] : unset_value(option));
      };
      before.push_back(clause(from));
      after.push_back(clause(to));
      if (option != "COMMENT" && !option.starts_with("STATS_")) {
        hazards.insert({Hazard::table_rewrite, Hazard::long_lock});
      }
      if (after.back() == "ENGINE=BLACKHOLE" || after.back() == "ENGINE=MEMORY") {
        hazards.insert(Hazard::data_loss);
      }
    }
  }
  if (!after.empty()) {
    steps.add(to, "alter_table", alter_tables)
        .outside_transaction()
        .shows(join(before, " "), join(after, " "))
        .risks(hazards)
        .sql("ALTER TABLE {} {}", quoted_name(to.name), join(after, " "));
  }
}

}  // namespace lockstep::schema::mysql
