#include "rows/lag/settle.h"

#include <unordered_set>

#include "base/quantities.h"
#include "rows/lag/key_watch.h"
#include "rows/lag/replica_gauge.h"

namespace lockstep::inline rows {
namespace {

// Watches any number of keys, as many at a time as fit in memory.
class Settlement {
 public:
  using Judge = std::function<void(bool is_right)>;

  // The findings outlast every look, and so get their plan from snapshots of their own.
  Settlement(const Connections& connections, const CompareOptions& options,
             const Workspace& workspace)
      : connections_(connections),
        options_(options),
        workspace_(workspace),
        described_(connections, options, workspace),
        scope_(compared_scope_of(described_.plan())),
        findings_(described_.plan(), workspace),
        watch_(options.max_lag, workspace.watch_memory()) {
    described_.finish();
  }

  const Plan& plan() const { return described_.plan(); }
  Findings& findings() { return findings_; }
  const Both<Totals>& rows_found() const { return rows_found_; }

  void run(const DifferenceSource& open, SteadyTime since, const Judge& judge) {
    open([&](const Difference& difference) {
      watch_.add(difference, since);
      batch_.push_back(difference.key);
      if (watch_.is_full()) {
        settle_batch(judge);
      }
    });
    settle_batch(judge);
    gauge_.refresh(connections_, options_);
  }

  void finish(TableResult& result) {
    const uint64_t tolerated = result.counts.within_tolerance;
    findings_.finish(result);
    result.counts.within_tolerance += tolerated;
    result.counts.in_flight = in_flight_;
    result.waited = waited_;
    result.lag_seen = watch_.lag_seen();
    gauge_.explain(options_.max_lag, result);
    advise_on_unsettled(options_.max_lag, result);
  }

 private:
  void settle_batch(const Judge& judge) {
    std::unordered_set<std::string> wrong;
    while (watch_.size() > 0) {
      const SteadyTime now = steady_now();
      const auto pause =
          std::chrono::ceil<std::chrono::milliseconds>(std::max(watch_.next_look(), now) - now);
      sleep_unless_cancelled(pause, workspace_.stop);
      waited_ += pause;
      for (KeyWatch::Closed& closed : look()) {
        in_flight_ += closed.rows_in_flight;
        for (const Side side : kSides) {
          rows_found_[side].rows += closed.is_present[side] ? 1 : 0;
        }
        if (!closed.is_right) {
          wrong.insert(std::move(closed.key));
        }
      }
    }
    for (const std::string& key : std::exchange(batch_, {})) {
      judge(!wrong.contains(key));
    }
  }

  std::vector<KeyWatch::Closed> look() {
    gauge_.refresh(connections_, options_);
    const SteadyTime began = steady_now();
    Snapshots snapshots(connections_, options_, workspace_);
    require_scope(snapshots, scope_);
    return watch_.look(snapshots, began, gauge_.caught_up_to(), findings_);
  }

  const Connections& connections_;
  const CompareOptions& options_;
  const Workspace& workspace_;
  Snapshots described_;
  ComparedScope scope_;
  Findings findings_;
  KeyWatch watch_;
  ReplicaGauge gauge_;
  std::vector<std::string> batch_;
  uint64_t in_flight_ = 0;
  std::chrono::milliseconds waited_{0};
  Both<Totals> rows_found_;
};

Error columns_changed_meanwhile() {
  return make_error("DATA_CHANGED", "the table's columns changed while it was watched; run again");
}

}  // namespace

void settle_lag(const Connections& connections, const CompareOptions& options,
                const Workspace& workspace, const std::optional<TargetFacts>& target,
                TableResult& result) {
  const SteadyTime scanned_by = steady_now();
  if (result.counts.differences() == 0) {
    ReplicaGauge gauge;
    gauge.read(connections, options);
    gauge.explain(options.max_lag, result);
    return;
  }
  CompareOptions same_key = options;
  same_key.key = result.key;
  Settlement settlement(connections, same_key, workspace);
  if (compared_scope_of(settlement.plan()) != result.compared_scope ||
      settlement.plan().key_names() != result.key) {
    throw columns_changed_meanwhile();
  }
  if (target) {
    settlement.findings().set_target_facts(*target);
  }
  // An incremental run takes a row for absent that its lookup only failed to find.
  const auto open = [&](const DifferenceVisitor& visit) {
    result.for_each_difference([&](const Difference& difference) {
      visit(result.partial ? Difference{.kind = difference.kind,
                                        .key = difference.key,
                                        .raw_keys = difference.raw_keys}
                           : difference);
    });
  };
  settlement.run(open, scanned_by, [](bool) {});
  settlement.finish(result);
}

void settle_keys(const Connections& connections, const CompareOptions& options,
                 const Workspace& workspace, const DifferenceSource& open,
                 const std::function<void(bool is_resolved)>& judge, TableResult& result) {
  Settlement settlement(connections, options, workspace);
  describe_plan(settlement.plan(), result);
  result.partial = true;
  settlement.run(open, steady_now(), judge);
  settlement.finish(result);
  result.totals = settlement.rows_found();
}

void require_scope(const Snapshots& snapshots, const ComparedScope& scope) {
  if (compared_scope_of(snapshots.plan()) != scope) {
    throw columns_changed_meanwhile();
  }
}

void advise_on_unsettled(std::chrono::milliseconds max_lag, TableResult& result) {
  if (result.counts.unsettled > 0) {
    result.notices.push_back(
        {"ROWS_UNSETTLED",
         fmt::format("{} kept changing, and the target was not seen with any of the source's "
                     "versions within {}; raise --max-lag, or leave the busy columns out",
                     count_of(result.counts.unsettled, "row"), format_duration(max_lag))});
  }
}

}  // namespace lockstep::inline rows
