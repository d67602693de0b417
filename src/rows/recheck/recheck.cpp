#include "rows/recheck/recheck.h"

#include "rows/findings.h"
#include "rows/recheck/rechecked_row.h"

namespace lockstep::inline rows {
namespace {

void recheck_once(const Connections& connections, const CompareOptions& options,
                  const Workspace& workspace, const std::optional<TargetFacts>& target,
                  TableResult& result) {
  Snapshots snapshots(connections, options, workspace);
  Findings findings(snapshots.plan(), workspace);
  if (target && target->column_has_value.size() == snapshots.plan().columns.size()) {
    findings.set_target_facts(*target);
  }
  Counts earlier = result.counts;
  look_again(snapshots, result.for_each_difference, [&](const RecheckedRow& rechecked) {
    earlier.in_flight += findings.add_rechecked(rechecked, Findings::Motion::unsettles) ? 0 : 1;
  });
  snapshots.finish();
  findings.finish(result);
  result.counts.in_flight = earlier.in_flight;
  result.counts.within_tolerance += earlier.within_tolerance;
}

}  // namespace

void recheck_lag(const Connections& connections, const CompareOptions& options,
                 const Workspace& workspace, const std::optional<TargetFacts>& target,
                 TableResult& result) {
  if (result.key.empty() && result.counts.differences() > 0) {
    result.notices.push_back(
        {"RECHECK_NEEDS_KEY",
         "rows without a key cannot be looked up, so they were not rechecked"});
    return;
  }
  CompareOptions same_key = options;
  same_key.key = result.key;
  same_key.compared_scope = result.compared_scope;
  for (int round = 0; round < options.rechecks && result.counts.differences() > 0; ++round) {
    sleep_unless_cancelled(options.recheck_delay, workspace.stop);
    recheck_once(connections, same_key, workspace, target, result);
  }
}

void recheck_keys(const Connections& connections, const CompareOptions& options,
                  const Workspace& workspace, const DifferenceSource& open,
                  const std::function<void(bool is_resolved)>& judge, TableResult& result) {
  Snapshots snapshots(connections, options, workspace);
  describe_plan(snapshots.plan(), result);
  result.partial = true;
  Findings findings(snapshots.plan(), workspace);
  look_again(snapshots, open, [&](const RecheckedRow& rechecked) {
    for (const Side side : kSides) {
      result.totals[side].rows += rechecked.rows[side].empty() ? 0 : 1;
    }
    judge(!findings.add_rechecked(rechecked, Findings::Motion::ignored));
  });
  snapshots.finish();
  findings.finish(result);
}

}  // namespace lockstep::inline rows
