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
          .recorded_at = row[9],
          .id = parse_integer(row[0]).value_or(0)};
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

// By its name, or else as a renamed file: one of the same text, or the only one of its number.
Standing* standing_of(const Event& event, std::vector<Standing>& standings, int attempt) {
  const auto fits = [&](const Standing& each) {
    if (each.number != event.number || each.event || each.file == event.file || event.number == 0) {
      return each.file == event.file && !each.event;
    }
    return attempt == 1 ? each.migration->checksum == event.checksum
                        : attempt == 2 &&
                              std::ranges::count(standings, event.number, &Standing::number) == 1;
  };
  const auto found = std::ranges::find_if(standings, fits);
  return found == standings.end() ? nullptr : &*found;
}

State state_of(const Standing& standing, int64_t highest_applied, int64_t last_change) {
  if (!standing.event) {
    return standing.number != 0 && standing.number < highest_applied ? State::out_of_order
                                                                     : State::pending;
  }
  const State state = state_after(*standing.event);
  const bool is_edited = standing.event->checksum != standing.migration->checksum;
  if (standing.number == 0) {
    return state == State::applied && !is_edited && standing.event->id > last_change
               ? state
               : State::pending;
  }
  return state == State::applied && is_edited ? State::edited : state;
}

}  // namespace

History::History(Session* session)
    : session_(session), exists_(session != nullptr && session->has_history()) {
  if (!exists_) {
    return;
  }
  for (const auto& row : session->query(
           fmt::format("SELECT {} FROM {} ORDER BY id", kColumns, session->history_table()))) {
    take_in(parse_event(row));
  }
}

// A file may be renamed, and another branch's may have its number. Only the latter starts afresh.
void History::take_in(Event event) {
  last_id_ = event.id;
  last_change_ =
      event.number != 0 && event.status != Event::Status::accepted ? event.id : last_change_;
  const auto continues = [&](const Event& earlier) {
    return earlier.number == event.number && event.number != 0 &&
           (event.direction == Direction::down || event.status == Event::Status::accepted ||
            state_after(earlier) != State::applied);
  };
  auto earlier = std::ranges::find_if(latest_, [&](const Event& each) {
    return each.number == event.number && each.file == event.file;
  });
  if (earlier == latest_.end()) {
    earlier = std::ranges::find_if(latest_, [&](const Event& each) {
      return continues(each) && each.checksum == event.checksum;
    });
  }
  if (earlier == latest_.end()) {
    earlier = std::ranges::find_if(latest_, continues);
  }
  event.applied_as = earlier == latest_.end() || state_after(*earlier) == State::pending
                         ? event.id
                         : earlier->applied_as;
  const bool was_adopted = earlier != latest_.end() && earlier->is_adopted;
  event.is_adopted = event.status == Event::Status::baseline ||
                     (was_adopted && event.status != Event::Status::done);
  (earlier == latest_.end() ? latest_.emplace_back() : *earlier) = std::move(event);
}

void History::note(Event event) {
  if (!unwritten_.empty() && unwritten_.back().file == event.file &&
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
  std::vector<Standing> all;
  for (const Migration& migration : migrations) {
    all.push_back({.number = migration.number, .file = migration.file, .migration = &migration});
  }
  std::vector<Event> events = history.latest();
  std::erase_if(events, [](const Event& each) { return state_after(each) == State::pending; });
  const int64_t highest = events.empty() ? 0 : std::ranges::max(events, {}, &Event::number).number;
  for (int attempt = 0; attempt < 3; ++attempt) {
    std::erase_if(events, [&](const Event& event) {
      Standing* standing = standing_of(event, all, attempt);
      return standing != nullptr && (standing->event = event).has_value();
    });
  }
  for (Standing& standing : all) {
    standing.state = state_of(standing, highest, history.last_change());
  }
  for (const Event& event : events) {
    if (event.number != 0) {
      all.push_back({event.number, event.file, State::missing, event});
    }
  }
  std::ranges::stable_sort(
      all, {}, [](const Standing& each) { return std::pair(each.number == 0, each.number); });
  return all;
}

}  // namespace lockstep::schema::migrate
