#include "schema/migrate/runner.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/quantities.h"
#include "base/stopwatch.h"

namespace lockstep::schema::migrate {
namespace {

using Status = Event::Status;

constexpr std::chrono::milliseconds kBetweenLockAttempts{100};

Event event_of(const PlannedMigration& planned, Status status, size_t count) {
  Statements done = planned.statements().first(count);
  if (status == Status::stopped && std::ranges::all_of(done, &Statement::is_setting)) {
    done = {};
  }
  return {.number = planned.migration->number,
          .file = planned.migration->file,
          .checksum = planned.migration->checksum,
          .direction = planned.direction,
          .status = status,
          .statements = done.size(),
          .statements_checksum = checksum_of(done)};
}

Event progress_of(const PlannedMigration& planned, size_t count) {
  return event_of(planned, count == planned.statements().size() ? Status::done : Status::stopped,
                  count);
}

// Whether the server's answer never came.
bool is_unanswered(const Error& error) {
  return error.code() == kCancelled || error.code() == "CONNECTION_LOST" ||
         error.code() == "SERVER_STALLED" || error.code() == "PROTOCOL_ERROR";
}

Error with_progress(const Error& error, const PlannedMigration& planned, size_t count) {
  const size_t kept = event_of(planned, Status::stopped, count).statements;
  const std::string progress =
      is_unanswered(error) ? "`lockstep migrate status` tells how far it got"
      : kept == 0          ? "no statement of this migration took effect"
                           : fmt::format(
                        "{} of {} took effect; mend the cause or the later ones, and run again to "
                                 "go on from there",
                        kept, count_of(planned.statements().size(), "statement"));
  return {error.error_class(), error.code(), fmt::format("{}; {}", error.what(), progress)};
}

}  // namespace

Runner::Runner(const Driver& driver, Location location, SessionOptions options,
               const LockOptions& lock)
    : driver_(driver), location_(std::move(location)), options_(std::move(options)) {
  // After a cancellation, the history must still be written and the lock released.
  SessionOptions uncancelled = options_;
  uncancelled.stop = {};
  keeper_ = driver_.connect(location_, uncancelled, Access::read_write);
  options_.stall_timeout = {};  // A statement is silent for as long as it takes.
  take_lock(lock);
  history_.emplace(keeper_.get());
}

void Runner::take_lock(const LockOptions& lock) {
  if (lock.break_first) {
    keeper_->break_lock();
  }
  for (const Stopwatch waiting; !keeper_->try_lock();
       sleep_unless_cancelled(kBetweenLockAttempts, options_.stop)) {
    if (waiting.elapsed() >= lock.timeout) {
      throw make_error("MIGRATION_LOCKED",
                       "another run is migrating this database, so this one changed nothing; let "
                       "it finish, or wait with --lock-timeout{}",
                       keeper_->lock_advice());
    }
  }
}

Session& Runner::worker() {
  if (!worker_) {
    worker_ = driver_.connect(location_, options_, Access::read_write);
  }
  return *worker_;
}

void Runner::carry_out(const MigrationPlan& plan,
                       const std::function<void(const PlannedMigration&)>& finished) {
  if (plan.accepted.empty() && plan.migrations.empty()) {
    return;
  }
  for (const Migration* migration : plan.accepted) {
    history_->note(event_of({migration, Direction::up}, Status::accepted, 0));
  }
  try {
    for (const PlannedMigration& planned : plan.migrations) {
      run(planned);
      finished(planned);
    }
  } catch (const std::exception&) {
    worker_.reset();
    history_->flush();
    throw;
  }
  history_->flush();
}

void Runner::adopt(const std::vector<PlannedMigration>& migrations) {
  for (const PlannedMigration& planned : migrations) {
    history_->note(event_of(planned, Status::baseline, 0));
  }
  history_->flush();
}

void Runner::run(const PlannedMigration& planned) {
  const Statements statements = planned.statements();
  for (size_t i = 0; i < planned.start; ++i) {
    if (statements[i].is_setting) {
      send(planned, i);
    }
  }
  bool is_recorded = false;
  for (size_t begin = planned.start, end = 0; begin < statements.size(); begin = end) {
    throw_if_cancelled(options_.stop);
    const Statements batch = first_batch(statements.subspan(begin));
    end = begin + batch.size();
    is_recorded = !std::ranges::all_of(batch, &Statement::is_setting);
    try {
      if (!is_recorded) {
        end = begin + 1;
        send(planned, begin);
      } else if (batch.front().transactional) {
        run_transaction(planned, begin, end);
      } else {
        run_alone(planned, begin);
      }
    } catch (const Error& error) {
      throw with_progress(error, planned, begin);
    }
  }
  if (!is_recorded) {
    history_->note(progress_of(planned, statements.size()));
  }
  // A migration must do the same whether or not another ran just before it.
  if (std::ranges::any_of(statements, &Statement::is_setting)) {
    worker_.reset();
  }
}

void Runner::run_transaction(const PlannedMigration& planned, size_t begin, size_t end) {
  history_->flush();
  worker().begin();
  for (size_t i = begin; i < end; ++i) {
    send(planned, i);
  }
  try {
    worker().commit_with(history_->insert(progress_of(planned, end)));
  } catch (const Error& error) {
    throw error.within(planned.migration->upgrade.source.name);
  }
}

void Runner::run_alone(const PlannedMigration& planned, size_t index) {
  worker();
  history_->note(event_of(planned, Status::running, index));
  history_->flush();
  try {
    send(planned, index);
  } catch (const Error& error) {
    if (!is_unanswered(error)) {
      history_->note(event_of(planned, Status::stopped, index));
    }
    throw;
  }
  history_->note(progress_of(planned, index + 1));
}

void Runner::send(const PlannedMigration& planned, size_t index) {
  const Statement& statement = planned.statements()[index];
  try {
    worker().execute(statement.sql);
  } catch (const Error& error) {
    throw error.within(
        fmt::format("{}:{}", planned.migration->upgrade.source.name, statement.line));
  }
}

}  // namespace lockstep::schema::migrate
