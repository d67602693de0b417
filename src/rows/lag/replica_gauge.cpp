#include "rows/lag/replica_gauge.h"

#include <algorithm>

#include "base/quantities.h"
#include "base/text.h"

namespace lockstep::inline rows {
namespace {

constexpr std::chrono::milliseconds kShortestReadingPause(100);
constexpr size_t kMostSamples = 1000;

}  // namespace

void ReplicaGauge::read(const Connections& connections, const CompareOptions& options) {
  last_read_ = steady_now();
  upstream_.reset();
  const auto& [source, target] = options.relations;
  if (!source.query.empty() || !target.query.empty() || source.name != target.name) {
    return;
  }
  for (Upstream& upstream : connections.sides[target_side]->upstreams(target.name)) {
    const SteadyTime asked = steady_now();
    const LogEnd end = connections.sides[source_side]->log_end();
    // A replica that is ahead follows another log of the same name.
    if (std::ranges::count(end.names, upstream.log) > 0 &&
        upstream.applied <= std::max(end.written, end.sendable)) {
      upstream_ = std::move(upstream);
      keep(end, asked);
    }
  }
  for (; upstream_ && !unreached_.empty() && unreached_.front().written <= upstream_->applied;
       unreached_.pop_front()) {
    caught_up_to_ = unreached_.front().last_read;
  }
}

void ReplicaGauge::refresh(const Connections& connections, const CompareOptions& options) {
  if (!last_read_ || (upstream_ && steady_now() >= *last_read_ + kShortestReadingPause)) {
    read(connections, options);
  }
}

void ReplicaGauge::keep(const LogEnd& end, SteadyTime time) {
  if (!unreached_.empty() && unreached_.back().written == end.written) {
    unreached_.back().last_read = time;
  } else if (unreached_.size() < kMostSamples) {
    unreached_.push_back({time, time, end.written, end.sendable});
  }
}

std::optional<Notice> ReplicaGauge::trouble(std::chrono::milliseconds allowed) const {
  if (!upstream_) {
    return std::nullopt;
  }
  if (!upstream_->stopped.empty()) {
    return Notice{"REPLICATION_STOPPED", "replication has stopped: " + upstream_->stopped};
  }
  const auto missed = std::ranges::find_if(
      unreached_, [&](const Sample& sample) { return sample.sendable > upstream_->applied; });
  const auto waited =
      time_between(missed == unreached_.end() ? *last_read_ : missed->first_read, *last_read_);
  if (waited <= allowed) {
    return std::nullopt;
  }
  return Notice{"REPLICA_BEHIND",
                fmt::format("the replica is {} behind",
                            format_duration(std::max(waited, upstream_->behind)))};
}

void ReplicaGauge::explain(std::chrono::milliseconds max_lag, TableResult& result) const {
  // The first reading comes a little after the time for a row has begun to run.
  const uint64_t count = result.counts.differences();
  const std::optional<Notice> notice = trouble(count > 0 ? max_lag * 3 / 4 : max_lag);
  if (!notice) {
    return;
  }
  result.notices.push_back(*notice);
  if (count > 0) {
    result.causes.insert(result.causes.begin(),
                         {.code = to_lower(notice->code),
                          .description = notice->message.substr(0, notice->message.find(':')),
                          .count = count,
                          .example_key = "{}"});
  }
}

}  // namespace lockstep::inline rows
