#include <algorithm>

#include "app/migrate.h"
#include "base/quantities.h"
#include "base/text.h"
#include "schema/migrate/checkpoint.h"
#include "schema/model/snapshot_file.h"

namespace lockstep::inline app {
namespace {

namespace migrate = schema::migrate;
using State = migrate::Standing::State;

void require_adoptable(const MigrationTarget& target,
                       const std::vector<migrate::Standing>& standings, size_t count,
                       MigrateOutcome& outcome) {
  if (std::ranges::any_of(standings, [](const auto& each) { return each.event.has_value(); })) {
    throw make_error("BASELINE_REFUSED",
                     "this database has applied migrations already; leave out --baseline");
  }
  const Location location = target.location();
  schema::Snapshot live = schema::engine_at(location).read(location, target.session());
  const auto adopted = MigrationTarget::Migrations(target.migrations()).first(count);
  std::vector<Notice> notices;
  schema::Snapshot migrated =
      migrate::covers(target.checkpoint(), adopted) && !live.settings.has(schema::kDefaultSchema)
          ? schema::read_snapshot(target.checkpoint())
          : target.replay(adopted, &live, notices);
  schema::Plan plan =
      schema::Comparison(live, migrated, target.compare_options({})).plan(schema::Direction::up);
  if (plan.verdict() != Verdict::match) {
    plan.notices.insert(plan.notices.begin(), notices.begin(), notices.end());
    outcome.plan = std::move(plan);
    throw make_error("BASELINE_REFUSED",
                     "the database's schema is not the one that the migrations give; make the "
                     "listed changes, or name the migration that it is at with --to");
  }
}

std::string summary_of(const TravelRequest& request, size_t count) {
  const bool up = request.goal.direction == schema::Direction::up;
  if (count == 0) {
    return up ? "Nothing to apply." : "Nothing to revert.";
  }
  const std::string_view verb = request.baseline ? (request.dry_run ? "Would adopt" : "Adopted")
                                : up             ? (request.dry_run ? "Would apply" : "Applied")
                                                 : (request.dry_run ? "Would revert" : "Reverted");
  return fmt::format("{} {}.", verb, count_of(count, "migration"));
}

schema::lint::Report lint_pending(const MigrationTarget& target,
                                  const std::vector<migrate::Standing>& standings,
                                  const migrate::MigrationPlan& plan) {
  std::vector<const migrate::Migration*> base;
  for (const migrate::Standing& standing : standings) {
    if (standing.state == State::applied || standing.state == State::edited) {
      base.push_back(standing.migration);
    }
  }
  // An applied repeatable migration may be written for a schema that only the pending ones give.
  std::erase_if(base, std::mem_fn(&migrate::Migration::is_repeatable));
  std::vector<const migrate::Migration*> pending;
  for (const migrate::PlannedMigration& planned : plan.migrations) {
    pending.push_back(planned.migration);
  }
  return target.lint(base, pending);
}

std::vector<migrate::Standing> read_standings(const MigrationTarget& target) {
  const auto session =
      target.driver().connect(target.location(), target.session(), Access::read_only);
  return migrate::standings(target.migrations(), migrate::History(session.get()));
}

}  // namespace

void run_migrations(const MigrationTarget& target, const TravelRequest& request,
                    MigrateOutcome& outcome) {
  target.require_migrations();
  target.require_portable();
  std::optional<migrate::Runner> runner;
  if (!request.dry_run) {
    runner.emplace(target.driver(), target.location(), target.session(), request.lock);
  }
  const auto standings =
      runner ? migrate::standings(target.migrations(), runner->history()) : read_standings(target);
  migrate::Goal goal = request.goal;
  goal.reverts_adopted |= request.dry_run;
  const auto plan = migrate::plan_migrations(standings, goal);
  const auto note = [&](const migrate::PlannedMigration& planned) {
    outcome.ran.push_back(planned.migration->file);
  };
  if (request.baseline) {
    require_adoptable(target, standings, plan.migrations.size(), outcome);
    if (runner) {
      runner->adopt(plan.migrations);
    }
    std::ranges::for_each(plan.migrations, note);
  } else if (runner) {
    runner->carry_out(plan, [&](const migrate::PlannedMigration& planned) {
      note(planned);
      request.finished(planned.migration->file);
    });
  } else {
    outcome.sql = migrate::format_migrations(plan.migrations, target.driver());
    if (goal.direction == schema::Direction::up && !plan.migrations.empty()) {
      outcome.lint = try_lint([&] { return lint_pending(target, standings, plan); });
    }
    std::ranges::for_each(plan.migrations, note);
  }
  outcome.summary = summary_of(request, plan.migrations.size());
}

void read_migration_status(const MigrationTarget& target, MigrateOutcome& outcome) {
  target.require_migrations();
  outcome.standings = read_standings(target);
  std::map<State, size_t> counts;
  for (const migrate::Standing& standing : outcome.standings) {
    ++counts[standing.state];
  }
  std::vector<std::string> parts;
  for (const auto& [state, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, replace_all(to_string(state), "_", " ")));
  }
  outcome.summary = join(parts, ", ") + '.';
  outcome.verdict =
      counts[State::applied] == outcome.standings.size() ? Verdict::match : Verdict::mismatch;
}

}  // namespace lockstep::inline app
