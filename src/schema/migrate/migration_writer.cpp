#include <algorithm>

#include "base/text.h"
#include "base/utf8.h"
#include "schema/ddl/script.h"
#include "schema/migrate/migration.h"

namespace lockstep::schema::migrate {
namespace {

constexpr size_t kLongestName = 200;

// The settings that open the plan's script.
std::string settings_of(const Plan& plan) {
  std::string text;
  for (const std::string& line : split(plan.script.substr(0, plan.script.find("\n\n")), '\n')) {
    if (!line.starts_with("SET ")) {
      return "";
    }
    text += line + '\n';
  }
  return text.empty() ? text : '\n' + text;
}

std::string notes_on(const Operation& operation) {
  std::string notes =
      fmt::format("-- {} {}", replace_all(operation.type, "_", " "), printable(operation.object));
  notes += operation.reason.empty() ? "\n" : "\n-- " + printable(operation.reason) + '\n';
  const bool is_only_a_loss = operation.takes_away && operation.hazards.empty();
  return notes + (is_only_a_loss ? "-- caution: applications may rely on it\n"
                                 : ddl::hazard_comment(operation));
}

std::string format_section(const Plan& plan, const Driver& driver) {
  std::string text = settings_of(plan);
  bool transactional = true;
  bool shares_statement = false;
  for (const Operation& operation : plan.operations) {
    if (driver.has_transactional_ddl() &&
        std::exchange(transactional, operation.transactional) != operation.transactional) {
      text += transactional ? "\n-- transaction: on\n" : "\n-- transaction: off\n";
    }
    text +=
        (std::exchange(shares_statement, operation.sql.empty()) ? "" : "\n") + notes_on(operation);
    for (const std::string& sql : operation.sql) {
      text += driver.terminated(sql);
    }
  }
  return text;
}

}  // namespace

std::string format_migration(const Plan& up, const Plan& down, const Driver& driver) {
  return fmt::format("-- lockstep migration, format 1\n\n-- upgrade\n{}\n-- rollback\n{}",
                     format_section(up, driver), format_section(down, driver));
}

SqlFile replay_script(const Migration& migration, const Driver& driver) {
  if (!driver.has_transactional_ddl()) {
    return migration.upgrade.source;
  }
  SqlFile script{.name = migration.upgrade.source.name};
  size_t line = 1;
  for (Statements rest = migration.upgrade.statements; !rest.empty();) {
    const Statements batch = first_batch(rest);
    rest = rest.subspan(batch.size());
    script.text += batch.front().transactional ? "BEGIN;" : "";
    for (const Statement& statement : batch) {
      script.text += std::string(statement.line - line, '\n') + statement.sql + ';';
      line = statement.line + static_cast<size_t>(std::ranges::count(statement.sql, '\n'));
    }
    script.text += batch.front().transactional ? "COMMIT;" : "";
  }
  return script;
}

std::string next_file_name(const std::vector<Migration>& migrations, const std::string& name) {
  const std::string words = replace_all(trim(name), " ", "_");
  if (words.empty() || words.size() > kLongestName || printable(words) != words ||
      words.find_first_of("/\\:*?\"<>|.") != std::string::npos) {
    throw make_error(
        "INVALID_OPTION",
        "name the migration with up to {} letters, digits, spaces, - and _, as in add_orders",
        kLongestName);
  }
  const auto last = std::ranges::max_element(migrations, {}, &Migration::number);
  return fmt::format("{:04}_{}.sql", last == migrations.end() ? 1 : last->number + 1, words);
}

}  // namespace lockstep::schema::migrate
