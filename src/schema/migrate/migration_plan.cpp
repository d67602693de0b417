#include "schema/migrate/migration_plan.h"

#include <algorithm>
#include <ranges>

#include "base/utf8.h"

namespace lockstep::schema::migrate {
namespace {

using State = Standing::State;

void require_sound(const Standing& standing, const Goal& goal) {
  const bool up = goal.direction == Direction::up;
  if (standing.state == State::missing) {
    throw make_error("MIGRATION_MISSING",
                     "the database has applied {}, which the folder lacks; restore the file, or "
                     "check out the revision that has it",
                     standing.file);
  }
  if (standing.state == State::edited &&
      std::ranges::count(goal.accepted_edits, standing.number) == 0) {
    throw make_error("MIGRATION_EDITED",
                     "{} was edited after it was applied{}; restore it and put the change in a new "
                     "migration, or, "
                     "if the database needs nothing of the edit, give --accept-edited {}",
                     standing.file,
                     standing.event->file == standing.file ? "" : " as " + standing.event->file,
                     standing.number);
  }
  if (standing.state == State::out_of_order && up && !goal.allows_out_of_order) {
    throw make_error("MIGRATION_OUT_OF_ORDER",
                     "{} is pending, but a later migration is applied; if it comes from another "
                     "branch, give --allow-out-of-order",
                     standing.file);
  }
  if (standing.state == (up ? State::partly_reverted : State::partly_applied)) {
    throw make_error("MIGRATION_UNFINISHED",
                     "{} stopped halfway; finish it with `lockstep migrate {}` first",
                     standing.file, up ? "down" : "up");
  }
}

size_t resuming_point(const PlannedMigration& planned, const Event& event, Goal::Resume resume) {
  const Statements statements = planned.statements();
  if (event.statements > statements.size() ||
      checksum_of(statements.first(event.statements)) != event.statements_checksum) {
    throw make_error("MIGRATION_EDITED",
                     "the first {} statements of {} have run, and have been edited since; "
                     "restore them, and change only the later ones",
                     event.statements, planned.migration->file);
  }
  if (event.status != Event::Status::running || event.statements == statements.size()) {
    return event.statements;
  }
  if (resume == Goal::Resume::refuse) {
    throw make_error("MIGRATION_INTERRUPTED",
                     "{}:{}: a run ended during this statement; see whether it took effect, then "
                     "give --resume skip if it did and --resume retry if not",
                     planned.migration->file, statements[event.statements].line);
  }
  return event.statements + (resume == Goal::Resume::skip ? 1 : 0);
}

PlannedMigration plan_one(const Migration& migration, const Standing& standing, const Goal& goal) {
  if (goal.direction == Direction::down && !migration.rollback) {
    throw make_error("MIGRATION_IRREVERSIBLE",
                     "{} has no -- rollback section; add one, and give --accept-edited {}",
                     migration.file, migration.number);
  }
  PlannedMigration planned{&migration, goal.direction};
  if (goal.direction == Direction::down && standing.event->is_adopted && !goal.reverts_adopted &&
      !planned.statements().empty()) {
    throw make_error("DESTRUCTIVE_CHANGE",
                     "nothing was reverted: {} was adopted with --baseline, so its rollback "
                     "would remove what the database had before, with its rows; see it with "
                     "--dry-run, and give --allow-destructive if that is meant",
                     migration.file);
  }
  if (standing.state == State::partly_applied || standing.state == State::partly_reverted) {
    planned.start = resuming_point(planned, *standing.event, goal.resume);
  }
  return planned;
}

// A repeatable migration is written for the newest schema, and so waits for all others. It runs
// again after any of them, which may have dropped what it makes.
bool is_due(const Standing& standing, const Goal& goal, const std::vector<Standing>& all) {
  if (goal.direction == Direction::down) {
    return standing.event && standing.number > goal.to.value_or(0);
  }
  const int64_t number =
      standing.number != 0 ? standing.number : std::ranges::max(all, {}, &Standing::number).number;
  const auto is_open = [](const Standing& each) {
    return each.state == State::pending || each.state == State::partly_applied ||
           each.state == State::out_of_order;
  };
  const bool is_overtaken =
      standing.number == 0 && std::ranges::any_of(all, [&](const Standing& each) {
        return each.number != 0 && is_open(each);
      });
  return (is_open(standing) || is_overtaken) && number <= goal.to.value_or(number);
}

}  // namespace

MigrationPlan plan_migrations(std::vector<Standing> standings, const Goal& goal) {
  if (goal.to.value_or(0) != 0 && std::ranges::none_of(standings, [&](const Standing& each) {
        return each.number == *goal.to && each.migration != nullptr;
      })) {
    throw make_error("INVALID_OPTION", "--to: no migration has the number {}", *goal.to);
  }
  MigrationPlan plan;
  for (const Standing& standing : standings) {
    require_sound(standing, goal);
    if (standing.state == State::edited) {
      plan.accepted.push_back(standing.migration);
    }
  }
  // What stopped halfway is finished first, and migrations are reverted from the last that was
  // applied.
  const bool up = goal.direction == Direction::up;
  std::ranges::stable_sort(standings, {}, [&](const Standing& each) {
    return up ? static_cast<int64_t>(each.state != State::partly_applied)
              : -each.event.value_or(Event()).applied_as;
  });
  for (const Standing& standing : standings) {
    if (is_due(standing, goal, standings) && (up || goal.to || plan.migrations.empty())) {
      plan.migrations.push_back(plan_one(*standing.migration, standing, goal));
    }
  }
  return plan;
}

std::string format_migrations(const std::vector<PlannedMigration>& migrations,
                              const Driver& driver) {
  std::string text;
  for (const PlannedMigration& planned : migrations) {
    text += fmt::format("-- {} {}\n", planned.direction == Direction::up ? "apply" : "revert",
                        printable(planned.migration->file));
    for (Statements rest = planned.statements().subspan(planned.start); !rest.empty();) {
      const Statements batch = first_batch(rest);
      rest = rest.subspan(batch.size());
      const bool is_wrapped =
          batch.front().transactional && !std::ranges::all_of(batch, &Statement::is_setting);
      text += is_wrapped ? "BEGIN;\n" : "";
      for (const Statement& statement : batch) {
        text += driver.terminated(statement.sql);
      }
      text += is_wrapped ? "COMMIT;\n" : "";
    }
    text += '\n';
  }
  return text;
}

}  // namespace lockstep::schema::migrate
