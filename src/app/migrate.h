#pragma once

#include <functional>
#include <string>

#include "app/migration_target.h"
#include "schema/migrate/outcome.h"
#include "schema/migrate/runner.h"

namespace lockstep::inline app {

using MigrateOutcome = schema::migrate::Outcome;

struct MakeRequest {
  std::string name;
  schema::CompareOptions compare;
  bool allow_destructive = false;
  bool empty = false;
  bool dry_run = false;
};

struct TravelRequest {
  schema::migrate::Goal goal;
  schema::migrate::LockOptions lock;
  bool dry_run = false;
  bool baseline = false;
  std::function<void(const std::string& file)> finished;  // Called after each migration.
};

// For commands whose verdict does not depend on it. If lint cannot run, a notice says why.
schema::lint::Report try_lint(const std::function<schema::lint::Report()>& lint);

// Each of these fills `outcome` as it goes.

void make_migration(const MigrationTarget& target, const MakeRequest& request,
                    MigrateOutcome& outcome);
void check_migrations(const MigrationTarget& target, MigrateOutcome& outcome);
// From the number `first` on; zero leaves that to the mapping file.
void lint_migrations(const MigrationTarget& target, int64_t first, MigrateOutcome& outcome);
void run_migrations(const MigrationTarget& target, const TravelRequest& request,
                    MigrateOutcome& outcome);
void read_migration_status(const MigrationTarget& target, MigrateOutcome& outcome);

}  // namespace lockstep::inline app
