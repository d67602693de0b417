#include "schema/migrate/history.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace lockstep::schema::migrate {
namespace {

using State = Standing::State;

constexpr int64_t kFormat = 1;
constexpr std::string_view kColumns =
    "id, format, number, file, checksum, direction, status, statements, statements_checksum, "
    "recorded_at";
constexpr std::array<std::string_view, 5> kStatuses{"done", "baseline", "accepted", "stopped",
                                                    "running"};

Event parse_event(const std::vector<std::string>& row) {
  if (parse_integer(row[1]) > kFormat) {
    throw make_error("FORMAT_TOO_NEW", "a later release has written to {}; upgrade Lockstep",
                     kHistoryTable);
  }
  const auto* const status = std::ranges::find(kStatuses, row[6]);
  const int64_t statements = parse_integer(row[7]).value_or(-1);
  if (status == kStatuses.end() || statements < 0 || !parse_integer(row[2]) ||
      (row[5] != "up" && row[5] != "down")) {
    throw make_error("HISTORY_DAMAGED", "the row of {} with id {} is not one that Lockstep wrote",
                     kHistoryTable, row[0]);
  }
  return {.number = *parse_integer(row[2]),
          .file = row[3],
          .checksum = row[4],
          .direction = row[5] == "up" ? Direction::up : Direction::down,
          .status = static_cast<Event::Status>(status - kStatuses.begin()),
          .statements = static_cast<size_t>(statements),
          .statements_checksum = row[8],
          .recorded_at = row[9]};
}

State state_after(const Event& event) {
  const bool up = event.direction == Direction::up;
  if (event.status == Event::Status::stopped && event.statements == 0) {
    return up ? State::pending : State::applied;
  }
  if (event.status == Event::Status::stopped || event.status == Event::Status::running) {
    return up ? State::partly_applied : State::partly_reverted;
  }
  return up ? State::applied : State::pending;
}

}  // namespace

History::History(Session* session)
    : session_(session), exists_(session != nullptr && session->has_history()) {
  if (!exists_) {
    return;
  }
  for (const auto& row : session->query(
           fmt::format("SELECT {} FROM {} ORDER BY id", kColumns, session->history_table()))) {
    const Event event = parse_event(row);
    latest_[event.number] = event;
    if (event.status == Event::Status::baseline) {
      adopted_.insert(event.number);
    } else if (event.status == Event::Status::done) {
      adopted_.erase(event.number);
    }
    last_id_ = parse_integer(row[0]).value_or(last_id_);
  }
}

void History::note(Event event) {
  if (!unwritten_.empty() && unwritten_.back().number == event.number &&
      unwritten_.back().status == Event::Status::stopped) {
    unwritten_.pop_back();
  }
  unwritten_.push_back(std::move(event));
}

void History::flush() {
  if (!exists_) {
    session_->create_history();
    exists_ = true;
  }
  std::vector<std::string> rows;
  for (const Event& event : std::exchange(unwritten_, {})) {
    rows.push_back(values(event));
  }
  if (!rows.empty()) {
    session_->execute(fmt::format("INSERT INTO {} ({}) VALUES {}", session_->history_table(),
                                  kColumns, join(rows, ", ")));
  }
}

std::string History::insert(const Event& event) {
  return fmt::format("INSERT INTO {} ({}) VALUES {}", session_->history_table(), kColumns,
                     values(event));
}

// The ids are the runner's own, so the primary key stops a second one that got past the lock.
std::string History::values(const Event& event) {
  return fmt::format("({}, {}, {}, {}, '{}', '{}', '{}', {}, '{}', '{:%Y-%m-%dT%H:%M:%SZ}')",
                     ++last_id_, kFormat, event.number, session_->quote_text(event.file),
                     event.checksum, event.direction == Direction::up ? "up" : "down",
                     kStatuses.at(static_cast<size_t>(event.status)), event.statements,
                     event.statements_checksum, fmt::gmtime(std::time(nullptr)));
}

std::string_view to_string(Standing::State state) {
  constexpr std::array kNames{"pending",      "applied",        "edited",         "missing",
                              "out_of_order", "partly_applied", "partly_reverted"};
  return kNames.at(static_cast<size_t>(state));
}

std::vector<Standing> standings(const std::vector<Migration>& migrations, const History& history) {
  std::map<int64_t, Standing> by_number;
  for (const auto& [number, event] : history.latest()) {
    if (state_after(event) != State::pending) {
      by_number[number] = {number, event.file, State::missing, event, history.is_adopted(number)};
    }
  }
  const int64_t newest = by_number.empty() ? 0 : by_number.rbegin()->first;
  for (const Migration& migration : migrations) {
    Standing& standing = by_number[migration.number];
    standing.number = migration.number;
    standing.file = migration.file;
    if (!standing.event) {
      standing.state = migration.number < newest ? State::out_of_order : State::pending;
    } else if (standing.state = state_after(*standing.event);
               standing.state == State::applied && standing.event->checksum != migration.checksum) {
      standing.state = State::edited;
    }
  }
  std::vector<Standing> all;
  for (auto& [number, standing] : by_number) {
    all.push_back(std::move(standing));
  }
  return all;
}

}  // namespace lockstep::schema::migrate
