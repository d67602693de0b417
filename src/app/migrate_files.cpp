#include <algorithm>
#include <filesystem>

#include "app/migrate.h"
#include "base/files.h"
#include "base/quantities.h"
#include "base/text.h"
#include "schema/migrate/checkpoint.h"
#include "schema/model/snapshot_file.h"

namespace lockstep::inline app {
namespace {

namespace migrate = schema::migrate;
using schema::Direction;
using schema::Snapshot;

// Scratch is made like the server that the last checkpoint came from, so that a replay on another
// machine reads the same.
Snapshot replay_all(const MigrationTarget& target, std::vector<Notice>& notices) {
  std::optional<Snapshot> likeness;
  try {
    likeness = schema::read_snapshot(target.checkpoint());
  } catch (const Error&) {
    likeness.reset();  // It is absent or spoilt, which is what a replay mends.
  }
  return target.replay(target.migrations(), likeness ? &*likeness : nullptr, notices);
}

// The state after the migrations, and the wanted one in its likeness.
std::vector<Snapshot> read_states(const MigrationTarget& target, const Snapshot& migrated,
                                  std::vector<Notice>& notices) {
  const TemporaryFolder folder;
  const std::string path = folder.file("migrated.json");
  write_file(path, schema::format_snapshot(migrated));
  schema::StateReader reader(target.state_options());
  std::vector<Snapshot> states = reader.read({path, target.wanted_state()});
  for (const Notice& notice : reader.notices()) {
    if (std::ranges::count(notices, notice) == 0) {
      notices.push_back(notice);
    }
  }
  return states;
}

void require_consent(const schema::Plan& plan) {
  std::vector<std::string> losses;
  for (const schema::Operation& operation : plan.operations) {
    if (operation.safety() == schema::Safety::destructive) {
      losses.push_back(replace_all(operation.type, "_", " ") + ' ' + operation.object);
    }
  }
  if (!losses.empty()) {
    throw make_error("DESTRUCTIVE_CHANGE",
                     "nothing was written, since this would lose data: {}; if that is meant, "
                     "give --allow-destructive",
                     join(losses, ", "));
  }
}

void write(const MigrationTarget& target, const std::string& path, const std::string& text,
           MigrateOutcome& outcome) {
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(target.folder(), reported_by_the_write);
  write_file(path, text);
  outcome.written.push_back(path);
}

}  // namespace

void make_migration(const MigrationTarget& target, const MakeRequest& request,
                    MigrateOutcome& outcome) {
  const std::string path = std::filesystem::path(target.folder()) /
                           migrate::next_file_name(target.migrations(), request.name);
  if (request.empty) {
    const std::string text = migrate::format_migration({}, {}, target.driver());
    request.dry_run ? void(outcome.sql = text) : write(target, path, text, outcome);
    return;
  }
  std::vector<Notice> notices;
  const bool is_current = migrate::covers(target.checkpoint(), target.migrations());
  const Snapshot migrated =
      is_current ? schema::read_snapshot(target.checkpoint()) : replay_all(target, notices);
  std::vector<Snapshot> states = read_states(target, migrated, notices);
  const schema::Comparison comparison(states[0], states[1],
                                      target.compare_options(request.compare));
  schema::Plan& plan = outcome.plan.emplace(comparison.plan(Direction::up));
  plan.notices.insert(plan.notices.begin(), notices.begin(), notices.end());

  if (plan.operations.empty()) {
    outcome.summary = "No migration is needed.";
    outcome.verdict = plan.verdict();
    if (!is_current && !request.dry_run && !target.migrations().empty()) {
      write(target, target.checkpoint(), migrate::format_checkpoint(migrated, target.migrations()),
            outcome);
    }
    return;
  }
  const std::string text =
      migrate::format_migration(plan, comparison.plan(Direction::down), target.driver());
  if (request.dry_run) {
    outcome.sql = text;
    return;
  }
  if (!request.allow_destructive) {
    require_consent(plan);
  }
  std::vector<migrate::Migration> all = target.migrations();
  all.push_back(migrate::parse_migration({path, text}, target.driver()));
  states[1].unmodelled = migrated.unmodelled;  // No SQL was written for these.
  // In this order, a crash in between costs only a replay.
  write(target, path, text, outcome);
  write(target, target.checkpoint(), migrate::format_checkpoint(std::move(states[1]), all),
        outcome);
}

void check_migrations(const MigrationTarget& target, MigrateOutcome& outcome) {
  std::vector<Notice> notices;
  std::vector<Snapshot> states = read_states(target, replay_all(target, notices), notices);
  schema::Plan& plan = outcome.plan.emplace(
      schema::Comparison(states[0], states[1], target.compare_options({})).plan(Direction::up));
  plan.notices.insert(plan.notices.begin(), notices.begin(), notices.end());
  outcome.verdict = plan.verdict();
  outcome.summary =
      fmt::format("Replayed {}: {}", count_of(target.migrations().size(), "migration"),
                  outcome.verdict == Verdict::match
                      ? "the result is the declared schema."
                      : "the result is not the declared schema; run `lockstep migrate make NAME`.");
}

}  // namespace lockstep::inline app
