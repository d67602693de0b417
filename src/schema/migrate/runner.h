#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "schema/migrate/migration_plan.h"

namespace lockstep::schema::migrate {

struct LockOptions {
  std::chrono::milliseconds timeout{0};
  bool break_first = false;
};

// Holds one database's migration lock while it lives. The lock and the history have a session of
// their own, which no migration's settings or failure can touch.
class Runner {
 public:
  // Throws MIGRATION_LOCKED.
  Runner(const Driver& driver, Location location, SessionOptions options, const LockOptions& lock);

  // As it was when the lock was taken.
  const History& history() const { return *history_; }

  // Calls `finished` after each migration. An error says how far its migration got.
  void carry_out(const MigrationPlan& plan,
                 const std::function<void(const PlannedMigration&)>& finished);

  // Records the migrations as applied, and runs nothing.
  void adopt(const std::vector<PlannedMigration>& migrations);

 private:
  void take_lock(const LockOptions& lock);
  void run(const PlannedMigration& planned);
  void run_transaction(const PlannedMigration& planned, size_t begin, size_t end);
  void run_alone(const PlannedMigration& planned, size_t index);
  void send(const PlannedMigration& planned, size_t index);
  Session& worker();

  const Driver& driver_;
  Location location_;
  SessionOptions options_;
  std::unique_ptr<Session> keeper_;
  std::unique_ptr<Session> worker_;
  std::optional<History> history_;
};

}  // namespace lockstep::schema::migrate
