#include "rows/stream/stream.h"

#include "base/platform.h"
#include "rows/stream/field_diff.h"
#include "rows/stream/key_match.h"

namespace lockstep::inline rows {
namespace {

TargetFacts facts_of(const KeyScan& target, const Plan& plan) {
  TargetFacts facts{.highest_key = std::string(target.highest_key())};
  for (size_t i = 0; i < plan.columns.size(); ++i) {
    facts.column_has_value.push_back(target.has_seen_value(i));
  }
  return facts;
}

Difference candidate_of(const KeyTable::Entry& entry, bool has_key) {
  Difference candidate{.key = std::string(entry.key)};
  for (const Side side : kSides) {
    if (has_key) {
      const KeyScan::Staged staged = KeyScan::Staged::from(entry.payloads[side]);
      candidate.raw_keys[side] = staged.raw_key.empty() ? decode_key(entry.key) : staged.raw_key;
      candidate.versions[side] = staged.hash;
    } else {
      candidate.versions[side] = entry.counts[side];
    }
  }
  return candidate;
}

void file_entry(const KeyTable::Entry& entry, bool has_key, CandidateKeys& candidates,
                Findings& findings) {
  const auto staged = [&](Side side) { return KeyScan::Staged::from(entry.payloads[side]); };
  const bool is_paired = entry.counts[source_side] > 0 && entry.counts[target_side] > 0;
  if (has_key && std::ranges::max(entry.counts) > 1) {
    findings.add_duplicate(entry.key,
                           {entry.counts[source_side] > 1, entry.counts[target_side] > 1});
  } else if (findings.keeps_candidates() && (is_paired || !has_key)) {
    findings.add_candidate(candidate_of(entry, has_key));
  } else if (!has_key) {
    candidates.mark(entry.key);
  } else if (is_paired) {
    candidates.add(entry.key, {staged(source_side), staged(target_side)});
  } else {
    const Side side = entry.counts[source_side] > 0 ? source_side : target_side;
    findings.add_unpaired(side, entry.key, staged(side).raw_key, staged(side).hash);
  }
}

std::unique_ptr<KeyScan> scan_keys(Snapshots& snapshots, Side side,
                                   const std::vector<std::string>& conditions, SpillFile& spill) {
  const std::vector<ScanPart> parts =
      conditions.empty() ? snapshots.split(side) : std::vector<ScanPart>();
  std::vector<std::unique_ptr<KeyScan>> scans(std::max<size_t>(parts.size(), 1));
  std::vector<RowHandler> handlers;
  for (std::unique_ptr<KeyScan>& scan : scans) {
    scan = std::make_unique<KeyScan>(snapshots.plan(), side,
                                     snapshots.workspace().staging_memory() / scans.size(), spill);
    handlers.emplace_back([&keys = *scan](Row row) { keys.add(row); });
  }
  if (parts.empty()) {
    snapshots.scan(side, handlers[0], conditions);
  } else {
    snapshots.scan_parts(side, parts, handlers);
  }
  for (size_t i = 1; i < scans.size(); ++i) {
    scans[0]->absorb(*scans[i]);
  }
  return std::move(scans[0]);
}

// Everything that needs the staged keys, which are gone when it returns.
CandidateKeys scan_and_match(Snapshots& snapshots, const Both<std::vector<std::string>>& conditions,
                             Findings& findings, StreamOutcome& outcome) {
  const Plan& plan = snapshots.plan();
  const Workspace& workspace = snapshots.workspace();
  Both<SpillFile> spills{SpillFile(workspace.shared->spill_folder),
                         SpillFile(workspace.shared->spill_folder)};
  Both<std::unique_ptr<KeyScan>> scans;
  snapshots.on_both([&](Side side) {
    scans[side] = scan_keys(snapshots, side, conditions[side], spills[side]);
    outcome.totals[side] = scans[side]->totals();
  });
  if (conditions[target_side].empty()) {
    findings.set_target_facts(facts_of(*scans[target_side], plan));
  }

  CandidateKeys candidates(
      workspace.candidate_memory(),
      std::max(outcome.totals[source_side].rows, outcome.totals[target_side].rows));
  PartitionJoin join(workspace.join_memory(), spills[source_side], workspace.stop);
  KeyMatch match(plan, {scans[source_side].get(), scans[target_side].get()}, join);
  match.run([&](const KeyTable::Entry& entry) {
    file_entry(entry, plan.key_size > 0, candidates, findings);
  });
  outcome.notices = match.notices();
  return candidates;
}

}  // namespace

StreamOutcome compare_streams(Snapshots& snapshots, Findings& findings,
                              const Both<std::vector<std::string>>& conditions) {
  StreamOutcome outcome;
  const CandidateKeys candidates = scan_and_match(snapshots, conditions, findings, outcome);
  if (!candidates.are_few()) {
    // The next threads may allocate in other arenas than those that held the keys.
    release_free_memory();
  }
  if (!candidates.empty()) {
    diff_fields(snapshots, candidates,
                {FirstPass{conditions[source_side], outcome.totals[source_side]},
                 FirstPass{conditions[target_side], outcome.totals[target_side]}},
                findings);
  }
  return outcome;
}

}  // namespace lockstep::inline rows
