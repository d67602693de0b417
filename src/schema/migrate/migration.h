#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schema/diff/comparison.h"
#include "schema/migrate/driver.h"

namespace lockstep::schema::migrate {

struct Statement {
  std::string sql;
  size_t line = 0;
  bool is_setting = false;
  bool transactional = true;
  bool follows_boundary = false;  // It shares no transaction with the statement before it.
};

using Statements = std::span<const Statement>;

struct Section {
  SqlFile source;  // Blank lines stand for what precedes it, so that errors name the file's lines.
  std::vector<Statement> statements;
};

struct Migration {
  int64_t number = 0;  // Branches may share one. It is 0 for a repeatable migration.
  std::string file;    // Without its folder.
  std::string checksum;
  Section upgrade;
  std::optional<Section> rollback;  // Without one, it cannot be reverted.

  bool is_repeatable() const { return number == 0; }
};

// Throws INVALID_MIGRATION or FORMAT_TOO_NEW.
Migration parse_migration(const SqlFile& file, const Driver& driver);

// The upgrade of a file of any name.
Section parse_upgrade(const SqlFile& file, const Driver& driver);

// In the order of their numbers and then their names, with the repeatable ones last. None if there
// is no such folder.
std::vector<Migration> read_migrations(const std::string& folder, const Driver& driver);

// The first statements that run together: those of one transaction, or else one.
Statements first_batch(Statements statements);

// Tells whether the statements that a failed run got through are still the same.
std::string checksum_of(Statements statements);

// The upgrade, with the transactions that the runner would give it.
SqlFile replay_script(const Migration& migration, const Driver& driver);

// The text of a new migration.
std::string format_migration(const Plan& up, const Plan& down, const Driver& driver);

// "0007_add_orders.sql", after those that exist. Throws INVALID_OPTION for an unfit name.
std::string next_file_name(const std::vector<Migration>& migrations, const std::string& name);

}  // namespace lockstep::schema::migrate
