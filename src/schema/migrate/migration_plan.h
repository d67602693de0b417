#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/migrate/history.h"

namespace lockstep::schema::migrate {

struct Goal {
  Direction direction = Direction::up;

  // The last migration to be applied afterwards. Without it, up applies all and down reverts one.
  std::optional<int64_t> to;

  // What the user says of a statement whose outcome the history does not know.
  enum class Resume { refuse, retry, skip } resume = Resume::refuse;

  std::vector<int64_t> accepted_edits;

  bool allows_out_of_order = false;
  bool reverts_adopted = false;  // The user's consent to running the rollback of such a migration.
};

// One migration to run, from one of its statements on.
struct PlannedMigration {
  const Migration* migration;
  Direction direction;
  size_t start = 0;

  Statements statements() const {
    return (direction == Direction::up ? migration->upgrade : *migration->rollback).statements;
  }
};

struct MigrationPlan {
  std::vector<const Migration*> accepted;
  std::vector<PlannedMigration> migrations;
};

// Throws every refusal that the files and the history give, so that none comes halfway.
MigrationPlan plan_migrations(std::vector<Standing> standings, const Goal& goal);

// The migrations as SQL, for --dry-run.
std::string format_migrations(const std::vector<PlannedMigration>& migrations,
                              const Driver& driver);

}  // namespace lockstep::schema::migrate
