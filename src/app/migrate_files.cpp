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

Snapshot replay_all(const MigrationTarget& target, std::vector<Notice>& notices) {
  const std::optional<Snapshot> likeness = target.likeness();
  return target.replay(target.migrations(), likeness ? &*likeness : nullptr, notices);
}

// Migrations of one number come from different branches, and each database has the one first that
// reached it first. Returns what is wrong if the other order gives another schema.
std::string fault_of_merge(const MigrationTarget& target, const Snapshot& migrated) {
  std::vector<migrate::Migration> swapped = target.migrations();
  std::vector<std::string> twins;
  for (auto first = swapped.begin(); first != swapped.end() && !first->is_repeatable();) {
    const auto last = std::find_if(first, swapped.end(),
                                   [&](const auto& each) { return each.number != first->number; });
    for (auto at = first; last - first > 1 && at != last; ++at) {
      twins.push_back(at->file);
    }
    std::reverse(std::exchange(first, last), last);
  }
  if (twins.empty()) {
    return "";
  }
  std::string fault;
  try {
    std::vector<Notice> ignored;
    Snapshot one = migrated;
    Snapshot other = target.replay(swapped, &migrated, ignored);
    const schema::Plan plan = schema::Comparison(one, other, {}).plan(Direction::up);
    fault = plan.verdict() == Verdict::match ? "" : "the schema comes out differently";
  } catch (const Error& error) {
    if (error.code() != "SQL_ERROR") {
      throw;
    }
    fault = error.what();
  }
  return fault.empty() ? ""
                       : fmt::format(
                             "{} share numbers, but their order matters ({}); give the one that "
                             "must come last the next free number",
                             join(twins, ", "), fault);
}

// On a new database, what a repeatable migration makes is not there yet.
void drop_only_if_present(schema::Plan& plan) {
  for (schema::Operation& operation : plan.operations) {
    for (const std::string_view kind :
         {"VIEW", "MATERIALIZED VIEW", "FUNCTION", "PROCEDURE", "TRIGGER"}) {
      const std::string start = fmt::format("DROP {} ", kind);
      if (operation.sql.size() == 1 && operation.sql[0].starts_with(start)) {
        operation.sql[0].insert(start.size(), "IF EXISTS ");
      }
    }
  }
}

// On a new database the repeatable migrations run last, so no other can build on them.
void require_replayable(const MigrationTarget& target, MigrationTarget::Migrations all,
                        const Snapshot& peer) {
  try {
    std::vector<Notice> ignored;
    target.replay(all, &peer, ignored);
  } catch (const Error& error) {
    if (error.code() != "SQL_ERROR") {
      throw;
    }
    throw make_error("INVALID_MIGRATION",
                     "nothing was written, since a new database would fail ({}); what a repeatable "
                     "migration makes, and what uses that, is changed in a repeatable one",
                     error.what());
  }
}

schema::lint::Report lint_from(const MigrationTarget& target, int64_t first) {
  std::vector<const migrate::Migration*> base;
  std::vector<const migrate::Migration*> linted;
  for (const migrate::Migration& migration : target.migrations()) {
    (migration.is_repeatable() || migration.number >= first ? linted : base).push_back(&migration);
  }
  return target.lint(base, linted);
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
  if (const std::string fault = is_current ? "" : fault_of_merge(target, migrated);
      !fault.empty()) {
    throw make_error("DUPLICATE_MIGRATION", "{}", fault);
  }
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
  if (std::ranges::any_of(target.migrations(), &migrate::Migration::is_repeatable)) {
    drop_only_if_present(plan);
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
  all.insert(std::ranges::find_if(all, &migrate::Migration::is_repeatable),
             migrate::parse_migration({path, text}, target.driver()));
  if (all.back().is_repeatable() && !target.state_options().offline) {
    require_replayable(target, all, migrated);
  }
  states[1].unmodelled = migrated.unmodelled;  // No SQL was written for these.
  // In this order, a crash in between costs only a replay.
  write(target, path, text, outcome);
  write(target, target.checkpoint(), migrate::format_checkpoint(std::move(states[1]), all),
        outcome);
}

void check_migrations(const MigrationTarget& target, MigrateOutcome& outcome) {
  std::vector<Notice> notices;
  const Snapshot migrated = replay_all(target, notices);
  std::vector<Snapshot> states = read_states(target, migrated, notices);
  schema::Plan& plan = outcome.plan.emplace(
      schema::Comparison(states[0], states[1], target.compare_options({})).plan(Direction::up));
  plan.notices.insert(plan.notices.begin(), notices.begin(), notices.end());
  outcome.verdict = plan.verdict();
  outcome.summary =
      fmt::format("Replayed {}: {}", count_of(target.migrations().size(), "migration"),
                  outcome.verdict == Verdict::match
                      ? "the result is the declared schema."
                      : "the result is not the declared schema; run `lockstep migrate make NAME`.");
  const std::string fault =
      migrate::has_conflict_markers(target.checkpoint())
          ? target.checkpoint() +
                " holds conflict markers; `lockstep migrate make merge` writes it anew"
          : fault_of_merge(target, migrated);
  if (!fault.empty()) {
    outcome.verdict = Verdict::mismatch;
    outcome.summary += "\nFailed: " + fault + '.';
  }
  if (!target.migrations().empty()) {
    outcome.lint = try_lint([&] { return lint_from(target, target.lint_from()); });
  }
}

void lint_migrations(const MigrationTarget& target, int64_t first, MigrateOutcome& outcome) {
  target.require_migrations();
  outcome.lint = lint_from(target, first != 0 ? first : target.lint_from());
  outcome.verdict = outcome.lint->verdict();
}

schema::lint::Report try_lint(const std::function<schema::lint::Report()>& lint) {
  try {
    return lint();
  } catch (const Error& error) {
    if (error.code() == kCancelled) {
      throw;
    }
    return {.notices = {
                {"NOT_LINTED", fmt::format("the migrations were not linted: {}", error.what())}}};
  }
}

}  // namespace lockstep::inline app
