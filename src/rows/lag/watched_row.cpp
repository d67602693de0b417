#include "rows/lag/watched_row.h"

#include <algorithm>
#include <ranges>

#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

using std::chrono::milliseconds;

// A row that flips between two versions seems to differ and stand still in at most one look of
// four. So many looks make that one chance in sixteen million. Slow looks stop after the grace.
constexpr int kConfirmingLooks = 12;
constexpr milliseconds kGrace(500);

constexpr milliseconds kPauseWhileMoving(1);
constexpr milliseconds kPauseWhileStill(25);
constexpr milliseconds kLongestPause(1000);

}  // namespace

WatchedRow::WatchedRow(const Both<Hash128>& versions, SteadyTime seen_at)
    : history_{{.hash = versions[source_side]}},
      latest_{versions[source_side], versions[target_side]},
      seen_at_(seen_at) {}

void WatchedRow::note_versions(const Observation& seen, const Look& look, bool has_room) {
  const std::optional<Hash128>& source = seen.versions[source_side];
  if (source && source != latest_[source_side] && !history_.empty()) {
    history_.back().replaced_by = history_.back().replaced_by.value_or(look.ended);
  }
  if (source && (history_.empty() || (has_room && history_.back().hash != *source))) {
    history_.push_back({.hash = *source});
    bytes_ += 2 * sizeof(Version);
  }
  if (look.keeps_rows && has_room && source && history_.back().hash == *source &&
      history_.back().packed_row.empty()) {
    history_.back().packed_row = pack(seen.rows[source_side]);
    bytes_ += history_.back().packed_row.size();
  }
  for (const Side side : kSides) {
    if (seen.versions[side] && latest_[side] && seen.versions[side] != latest_[side]) {
      has_moved_[side] = true;
      last_move_[side] = look.ended;
    }
    latest_[side] = seen.versions[side] ? seen.versions[side] : latest_[side];
  }
  is_in_doubt_ = !seen.versions[source_side] || !seen.versions[target_side];
  // Most such rows are only on their way, and a lookup will soon find them.
  needs_scan_ =
      is_in_doubt_ && look.began >= first_look_ + std::min(look.max_lag / 2, kLongestPause);
  if (!seen_at_ && !is_in_doubt_) {
    seen_at_ = look.ended;
  }
}

const WatchedRow::Version* WatchedRow::find_shown(const Observation& seen, const Look& look) const {
  const Row target = seen.rows[target_side];
  for (const Version& version : std::views::reverse(history_)) {
    if (version.hash == seen.shown ||
        (!version.packed_row.empty() && !target.empty() &&
         look.comparer->compare({unpack(version.packed_row), target}) !=
             RowComparer::Outcome::changed)) {
      return &version;
    }
  }
  return nullptr;
}

void WatchedRow::note_columns(const std::vector<RowComparer::Change>& changes) {
  std::vector<DifferingColumn> differing;
  for (const auto& [column, canonical] : changes) {
    const auto before = std::ranges::find(columns_, column, &DifferingColumn::column);
    if (before == columns_.end() && looks_ > 1) {
      continue;
    }
    DifferingColumn& now = differing.emplace_back(DifferingColumn{.column = column});
    for (const Side side : kSides) {
      now.values[side] = hash64(pack({&canonical[side], 1}));
      now.has_moved[side] = before != columns_.end() &&
                            (before->has_moved[side] || before->values[side] != now.values[side]);
    }
  }
  bytes_ += looks_ == 1 ? differing.size() * sizeof(DifferingColumn) : 0;
  columns_ = std::move(differing);
}

WatchedRow::State WatchedRow::judge(const Observation& seen, const Look& look, bool has_room) {
  if (looks_++ == 0) {
    first_look_ = look.ended;
    last_move_ = {look.ended, look.ended};
  }
  note_versions(seen, look, has_room);
  bool agrees = seen.shown && seen.shown == seen.versions[source_side];
  if (look.comparer != nullptr && !seen.rows[source_side].empty() &&
      !seen.rows[target_side].empty()) {
    agrees = look.comparer->compare(seen.rows) != RowComparer::Outcome::changed;
    note_columns(look.comparer->changes());
  } else {
    columns_.clear();
  }
  if (agrees) {
    return has_moved_ == Both<bool>{} && looks_ == 1 ? State::unmoved : State::arrived;
  }
  if (const Version* shown = find_shown(seen, look)) {
    lag_ = std::max(lag_, time_between(shown->replaced_by.value_or(look.began), look.began));
    return State::arrived;
  }
  if (seen_at_ && !has_moved_[target_side]) {
    lag_ = std::max(lag_, time_between(*seen_at_, look.began));
  }
  return is_in_doubt_ ? State::open : verdict(look);
}

// Where both sides move, only this watch's own looks could have caught a version.
SteadyTime WatchedRow::deadline(const Look& look) const {
  const SteadyTime start = seen_at_.value_or(look.ended);
  return (has_still_side() ? start : std::max(start, first_look_)) + look.max_lag;
}

// A target that has caught up needs no more time. It takes two looks to trust that, since the
// target's half of one look may come after a commit that the source's half was too early for.
WatchedRow::State WatchedRow::verdict(const Look& look) {
  const bool is_late = look.began >= deadline(look);
  overdue_looks_ += is_late || (has_still_side() && look.caught_up_to >= seen_at_) ? 1 : 0;
  const bool is_confirmed = looks_ >= kConfirmingLooks;
  if (has_still_side() && is_confirmed && overdue_looks_ > 1) {
    return State::wrong;
  }
  if (!is_late || (!is_confirmed && look.began < std::max(deadline(look), first_look_) + kGrace)) {
    return State::open;
  }
  const bool has_still_column = std::ranges::any_of(columns_, [](const DifferingColumn& column) {
    return !column.has_moved[source_side] || !column.has_moved[target_side];
  });
  if (has_still_side() || has_still_column) {
    return State::wrong;
  }
  return restart_from_rest(look) ? State::open : State::unsettled;
}

// A side that moved early and has rested since, as when a busy row is lost, can still prove the row
// wrong. It gets the whole time from when it came to rest, once.
bool WatchedRow::restart_from_rest(const Look& look) {
  const Side side = last_move_[source_side] < last_move_[target_side] ? source_side : target_side;
  if (has_restarted_ || look.began < last_move_[side] + look.max_lag / 2) {
    return false;
  }
  has_restarted_ = true;
  has_moved_[side] = false;
  seen_at_ = last_move_[side];
  overdue_looks_ = 0;
  return true;
}

SteadyTime WatchedRow::next_look(const Look& last) const {
  using Duration = SteadyTime::duration;
  const bool has_moved = has_moved_ != Both<bool>{};
  const SteadyTime last_move = std::max(last_move_[source_side], last_move_[target_side]);
  Duration pause = kPauseWhileMoving;
  if (overdue_looks_ == 0 || is_in_doubt_) {
    pause = std::clamp<Duration>((last.ended - last_move) / 3,
                                 has_moved ? kPauseWhileMoving : kPauseWhileStill,
                                 std::max(kLongestPause, last.max_lag / 20));
  }
  if (!has_moved || last_move != last.ended) {
    pause = std::max(pause, 2 * (last.ended - last.began));
  }
  const SteadyTime limit = deadline(last);
  return last.began < limit ? std::min(last.ended + pause, limit) : last.ended + pause;
}

}  // namespace lockstep::inline rows
