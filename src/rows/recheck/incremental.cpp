#include "rows/recheck/incremental.h"

#include "rows/recheck/rechecked_row.h"

namespace lockstep::inline rows {
namespace {

// Gives each key of the list once.
void for_each_key(const DifferenceList& list, const DifferenceVisitor& visit) {
  std::optional<Difference> pending;
  list.for_each([&](const Difference& difference) {
    if (!pending || pending->key != difference.key) {
      if (pending) {
        visit(*pending);
      }
      pending = difference;
    } else if (difference.versions != Both<Hash128>{}) {
      pending = difference;  // It was seen in this snapshot, and the other one long ago.
    }
  });
  if (pending) {
    visit(*pending);
  }
}

}  // namespace

// A row may be recent on one side and old on the other, so what the scans leave unpaired is only a
// suspect until its key has been looked up on both.
StreamOutcome compare_changes(Snapshots& snapshots, const Watermark& watermark,
                              const Baseline& baseline, Findings& findings) {
  Workspace keys_only = snapshots.workspace();
  keys_only.limit.reset();
  keys_only.with_values = false;
  Findings recent(snapshots.plan(), keys_only);
  recent.keep_candidates(findings.keeps_candidates());
  StreamOutcome outcome =
      compare_streams(snapshots, recent, watermark.conditions_from(baseline.watermark));
  TableResult scanned;
  recent.finish(scanned);
  findings.add_tolerated(scanned.counts.within_tolerance);

  DifferenceList suspects(keys_only);
  const DifferenceVisitor add = [&](const Difference& difference) { suspects.add(difference); };
  scanned.for_each_difference(add);
  baseline.open(add);
  suspects.finish();
  look_again(
      snapshots, [&](const DifferenceVisitor& visit) { for_each_key(suspects, visit); },
      [&](const RecheckedRow& rechecked) {
        findings.add_rechecked(rechecked, Findings::Motion::ignored);
      });

  outcome.notices.push_back(
      {"PARTIAL_RUN",
       fmt::format("only rows with a watermark from {} on, and open keys, were compared; a delete, "
                   "or a change that left the watermark alone, shows only in a run with --full",
                   baseline.watermark)});
  return outcome;
}

}  // namespace lockstep::inline rows
