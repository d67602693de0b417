#include "rows/lag/key_watch.h"

#include <algorithm>

#include "rows/recheck/rechecked_row.h"
#include "value/packing.h"

namespace lockstep::inline rows {
namespace {

using State = WatchedRow::State;

// After a scan for absent rows, the next one waits for this many times as long as it took.
constexpr int kRestAfterScan = 4;

uint64_t surplus_of(Hash128 source, Hash128 target) {
  return static_cast<uint64_t>(std::max(source, target) - std::min(source, target));
}

// False if the row could not be kept, and so has to wait for another look.
bool report_copies(const Observation& seen, State state, Findings& findings) {
  const Side side =
      seen.versions[source_side] > seen.versions[target_side] ? source_side : target_side;
  if (!seen.rows[side].empty()) {
    findings.add_surplus(side, seen.rows[side],
                         surplus_of(*seen.versions[source_side], *seen.versions[target_side]),
                         state == State::unsettled);
  }
  return !seen.rows[side].empty();
}

void report_row(const Difference& earlier, const Observation& seen, State state,
                Findings& findings) {
  const RecheckedRow found{earlier, seen.rows};
  if (state == State::unsettled) {
    findings.add_unsettled(*found.kind(), earlier.key, seen.rows);
  } else if (state != State::arrived) {
    findings.add_rechecked(found, Findings::Motion::ignored);
  }
}

}  // namespace

size_t KeyWatch::Entry::bytes() const {
  constexpr size_t kNodes = 256;
  return sizeof(Entry) + kNodes + 4 * difference.key.size() + row.bytes();
}

void KeyWatch::add(const Difference& difference, SteadyTime since) {
  Entry& entry = entries_[difference.key];
  entry = {.difference = {.kind = difference.kind,
                          .key = difference.key,
                          .raw_keys = difference.raw_keys,
                          .versions = difference.versions},
           .since = since,
           .row = difference.versions == Both<Hash128>{} ? WatchedRow()
                                                         : WatchedRow(difference.versions, since)};
  bytes_ += entry.bytes();
  schedule_.emplace(SteadyTime(), &entry);
}

SteadyTime KeyWatch::oldest() const {
  return std::ranges::min_element(entries_, {}, [](const auto& each) { return each.second.since; })
      ->second.since;
}

std::optional<KeyWatch::Closed> KeyWatch::judge(Entry& entry, const Observation& seen,
                                                const Look& look, Findings& findings) {
  if (seen.is_duplicated != Both<bool>{}) {
    findings.add_duplicate(entry.difference.key, seen.is_duplicated);
    return Closed{entry.difference.key,
                  false,
                  0,
                  {!seen.rows[source_side].empty(), !seen.rows[target_side].empty()}};
  }
  bytes_ -= entry.bytes();
  const State state = entry.row.judge(seen, look, bytes_ < memory_);
  bytes_ += entry.bytes();
  Difference& earlier = entry.difference;
  const bool has_key = look.comparer != nullptr;
  const bool is_right = state == State::arrived || state == State::unmoved;
  if (state == State::open || (!has_key && !is_right && !report_copies(seen, state, findings))) {
    return std::nullopt;
  }
  if (has_key) {
    report_row(earlier, seen, state, findings);
  }
  uint64_t in_flight = 0;
  if (state == State::arrived) {
    lag_seen_ = std::max(lag_seen_, entry.row.lag());
    in_flight =
        has_key ? 1 : surplus_of(earlier.versions[source_side], earlier.versions[target_side]);
  }
  return Closed{earlier.key,
                is_right,
                in_flight,
                {!seen.rows[source_side].empty(), !seen.rows[target_side].empty()}};
}

std::vector<KeyWatch::Closed> KeyWatch::look(Snapshots& snapshots, SteadyTime began,
                                             std::optional<SteadyTime> caught_up_to,
                                             Findings& findings) {
  const auto last_due = schedule_.upper_bound(began);
  std::vector<Entry*> due;
  std::vector<const Difference*> keys;
  bool scans = false;
  for (auto at = schedule_.begin(); at != last_due; ++at) {
    keys.push_back(&due.emplace_back(at->second)->difference);
    scans = scans || (at->second->row.needs_scan() && began >= next_scan_);
  }
  const Plan& plan = snapshots.plan();
  RowComparer comparer(plan);
  Look look{.max_lag = max_lag_,
            .began = began,
            .caught_up_to = caught_up_to,
            .ended = began,
            .comparer = plan.key_size > 0 ? &comparer : nullptr,
            .keeps_rows = std::ranges::any_of(
                plan.columns, [](const auto& column) { return column.tolerance.has_value(); })};
  std::vector<Closed> closed;
  std::vector<Entry*> staying;
  observe(snapshots, keys, scans ? Doubts::settled_by_scan : Doubts::kept,
          [&](size_t index, const Observation& seen) {
            look.ended = index == 0 ? steady_now() : look.ended;
            if (std::optional<Closed> done = judge(*due[index], seen, look, findings)) {
              closed.push_back(std::move(*done));
            } else {
              staying.push_back(due[index]);
            }
          });
  snapshots.finish();

  schedule_.erase(schedule_.begin(), last_due);
  for (Entry* entry : staying) {
    schedule_.emplace(entry->row.next_look(look), entry);
  }
  for (const Closed& each : closed) {
    bytes_ -= entries_.extract(each.key).mapped().bytes();
  }
  const SteadyTime now = steady_now();
  rest_until_ = now + (now - began);
  next_scan_ = scans ? now + kRestAfterScan * (now - began) : next_scan_;
  return closed;
}

}  // namespace lockstep::inline rows
