#include "app/follow/step_pool.h"

#include <algorithm>

namespace lockstep::inline app {

StepPool::StepPool(const std::vector<FollowedMapping*>& mappings, size_t comparisons, size_t memory)
    : free_comparisons_(comparisons), memory_(memory) {
  for (FollowedMapping* mapping : mappings) {
    take_stock(places_.emplace_back(Place{.mapping = mapping}));
  }
}

void StepPool::take_stock(Place& place) {
  place.next_step = place.mapping->next_step();
  place.judged_up_to = place.mapping->judged_up_to();
  place.needs_comparison = place.mapping->waits_for_comparison();
}

void StepPool::deliver(std::vector<ChangedKeys> changes, bool is_last) {
  const std::scoped_lock lock(mutex_);
  for (size_t i = 0; i < places_.size(); ++i) {
    places_[i].inbox.merge(std::move(changes[i]), memory_);
    places_[i].has_last_changes = is_last;
  }
  has_ended_ = is_last;
  ++version_;
  changed_.notify_all();
}

std::map<std::string, SteadyTime> StepPool::judged_times(SteadyTime time) {
  const std::scoped_lock lock(mutex_);
  std::map<std::string, SteadyTime> times;
  for (const Place& place : places_) {
    times[place.mapping->job().mapping] =
        std::min(place.judged_up_to.value_or(time), place.inbox.since().value_or(time));
  }
  return times;
}

std::optional<SteadyTime> StepPool::due_time(const Place& place) const {
  if (place.is_busy || (place.needs_comparison && free_comparisons_ == 0)) {
    return std::nullopt;
  }
  return place.has_last_changes || !place.inbox.empty() ? SteadyTime() : place.next_step;
}

// Null once all is done.
StepPool::Place* StepPool::wait_for_turn(std::unique_lock<std::mutex>& lock,
                                         const std::stop_token& stop) {
  while (true) {
    throw_if_cancelled(stop);
    const auto due_or_never = [&](const Place& place) {
      return due_time(place).value_or(SteadyTime::max());
    };
    const auto first = std::ranges::min_element(places_, {}, due_or_never);
    const SteadyTime due = due_or_never(*first);
    if (due <= steady_now()) {
      return &*first;
    }
    if (has_ended_ && due == SteadyTime::max() && std::ranges::none_of(places_, &Place::is_busy)) {
      return nullptr;
    }
    changed_.wait_until(lock, stop, std::min(due, steady_now() + std::chrono::hours(1)),
                        [this, seen = version_] { return version_ != seen; });
  }
}

void StepPool::work(Runner& runner, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (Place* const place = wait_for_turn(lock, stop)) {
    const bool compares = place->needs_comparison;
    const bool is_last = std::exchange(place->has_last_changes, false);
    ChangedKeys changes = std::exchange(place->inbox, {});
    if (const std::optional<SteadyTime> since = changes.since()) {
      place->judged_up_to = std::min(*since, place->judged_up_to.value_or(*since));
    }
    place->is_busy = true;
    free_comparisons_ -= compares ? 1 : 0;
    lock.unlock();

    place->mapping->take(std::move(changes));
    if (is_last) {
      place->mapping->hurry();
    }
    place->mapping->step(runner, compares);

    lock.lock();
    take_stock(*place);
    place->is_busy = false;
    free_comparisons_ += compares ? 1 : 0;
    if (compares || has_ended_) {
      ++version_;
      changed_.notify_all();
    }
  }
}

}  // namespace lockstep::inline app
