#pragma once

#include "app/follow/journal.h"
#include "app/runner.h"
#include "config/mapping.h"
#include "rows/lag/changed_keys.h"
#include "rows/lag/key_watch.h"
#include "rows/lag/open_differences.h"
#include "rows/lag/replica_gauge.h"
#include "source/change_log.h"

namespace lockstep::inline app {

// What is known of one mapping under `follow`, and the work that keeps it current. It outlasts a
// lost log. For one thread at a time.
class FollowedMapping {
 public:
  // `workspace` is for its lists. The journal must outlive it. A replica is asked how it is doing
  // after each `gauging_pause`.
  FollowedMapping(Mapping mapping, TableJob job, const Workspace& workspace, Journal& journal,
                  std::chrono::milliseconds gauging_pause);

  const TableJob& job() const { return job_; }

  // The two tables with their keys, for the logs. Throws what a comparison would.
  Both<LoggedTable> describe(Runner& runner);
  bool has_only_one_writer() const { return gauge_.is_only_writer(); }

  // The logs have been opened for these tables, and `limits` say what they lack.
  void begin(const Both<LoggedTable>& tables, std::vector<Notice> limits);

  void take(ChangedKeys changes);

  // No more changes will come, so nothing need wait for its turn.
  void hurry();

  // Unset while there is nothing to do.
  std::optional<SteadyTime> next_step() const;
  bool waits_for_comparison() const { return pending_.is_whole() && !is_current_; }

  // All that was committed before this time has been judged. Unset if all that it took has.
  std::optional<SteadyTime> judged_up_to() const;

  // Does what is due. A fault of the databases becomes the result. Throws LOG_LOST if the logs no
  // longer fit the tables.
  void step(Runner& runner, bool may_compare_in_full);

  void mark_not_current(std::string why);
  void mark_stopped();
  void fail(const Error& error);

 private:
  void start_over();
  void compare_in_full(Runner& runner);
  void require_same_keys(Runner& runner);
  void look(Runner& runner);
  void look_at_open(Runner& runner);
  void look_or_start_over(Runner& runner);
  void gauge_replica(Runner& runner);
  void restate_lag();
  void merge_findings();
  void admit(const Plan& plan);
  void publish_if(bool has_news);
  void save(SteadyTime as_of);
  OpenDifferences::Listener announcer();

  Mapping mapping_;
  TableJob job_;
  Workspace workspace_;
  Journal& journal_;
  std::chrono::milliseconds gauging_pause_;

  std::string logged_keys_;  // As the logs were told them.
  std::vector<Notice> limits_;
  ChangedKeys pending_;
  std::optional<KeyWatch> watch_;
  ReplicaGauge gauge_;
  OpenDifferences open_;
  std::optional<TableResult> compared_;  // By the last full comparison. Unset after a failure.
  std::vector<int64_t> superseded_;
  SteadyTime as_of_;
  std::string why_not_current_;
  bool is_current_ = false;
  bool is_hurried_ = false;
  int failures_ = 0;

  SteadyTime next_comparison_;
  SteadyTime next_admission_;
  SteadyTime next_merge_;
  SteadyTime next_gauging_;
  SteadyTime next_open_look_;
};

}  // namespace lockstep::inline app
