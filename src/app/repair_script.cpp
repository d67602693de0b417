#include "app/repair_script.h"

#include "base/quantities.h"
#include "base/utf8.h"
#include "rows/repair/foreign_keys.h"
#include "rows/repair/ordering.h"

namespace lockstep::inline app {
namespace {

// Dialects escape such characters in values, so these are in a name or a filter.
bool steers_terminals(std::string_view sql) {
  while (!sql.empty()) {
    const CodePoint character = first_code_point(sql);
    const auto within = [&](char32_t low, char32_t high) {
      return character.value >= low && character.value <= high;
    };
    const bool is_control = (within(0, 0x1F) && !within('\t', '\n')) || within(0x7F, 0x9F);
    const bool turns_text = within(0x202A, 0x202E) || within(0x2066, 0x2069);
    if (!character.valid || is_control || turns_text) {
      return true;
    }
    sql.remove_prefix(character.size);
  }
  return false;
}

std::string line_for(const std::string& sql, const RepairTarget& target) {
  return target.escape_statement && steers_terminals(sql)
             ? fmt::format("-- {}\n{};\n", printable(sql), target.escape_statement(sql))
             : sql + ";\n";
}

}  // namespace

std::string repair_script(Repair& repair, bool with_sensitive_values) {
  if (repair.holds_sensitive_values() && !with_sensitive_values) {
    throw make_error("SENSITIVE_VALUES",
                     "the SQL would hold the values of a sensitive field; run it with --apply, "
                     "or print it with --show-sensitive");
  }
  const std::vector<RowRepair*> rows = order_repairs(repair.tables);
  std::string script =
      fmt::format("-- Repair of run {}: {}.\n", repair.run, count_of(rows.size(), "statement"));
  for (const Notice& notice : repair.notices()) {
    script += fmt::format("-- {} [{}]\n", printable(notice.message), notice.code);
  }
  if (rows.empty()) {
    return script;
  }
  const RepairTarget& target = repair.tables.front().target;
  for (const std::string& statement : target.opening) {
    script += line_for(statement, target);
  }
  for (const RowRepair* row : rows) {
    script += line_for(row->sql, target);
  }
  return script + "COMMIT;\n";
}

void withhold_unprintable(Repair& repair) {
  for (TableRepair& table : repair.tables) {
    for (RowRepair& row : table.rows) {
      if (row.is_pending() && !table.target.escape_statement && steers_terminals(row.sql)) {
        row.withheld =
            "a name in their SQL has control characters, which a terminal would obey (use --apply, "
            "or write the script to a file with -o)";
      }
    }
  }
  withhold_for_foreign_keys(repair.tables);
}

}  // namespace lockstep::inline app
