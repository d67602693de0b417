#include "app/repair.h"

#include <algorithm>

#include "base/quantities.h"
#include "base/utf8.h"
#include "engines/engine.h"
#include "rows/table_repair.h"
#include "store/mismatches.h"

namespace lockstep {
namespace {

void refuse_unless_repairable(const TableResult& stored) {
  if (stored.has_notice("KEY_FORMAT_MISMATCH")) {
    throw config_error(
        "KEY_FORMAT_MISMATCH",
        "mapping '{}' has keys that differ only in format, and a repair would insert them a second "
        "time; settle the key identity and run again",
        stored.mapping);
  }
  if (stored.key.empty()) {
    throw config_error("REPAIR_UNSUPPORTED", "mapping '{}' has no key; give it one",
                       stored.mapping);
  }
}

std::vector<TableJob> jobs_for(Project& project, const std::vector<StoredResult>& results) {
  std::vector<TableJob> jobs;
  uint64_t open = 0;
  for (const StoredResult& result : results) {
    refuse_unless_repairable(result.table);
    open += result.table.evidence->open;
    jobs.push_back(project.job_for(result));
    if (jobs.back().locations[target_side] != jobs[0].locations[target_side]) {
      throw config_error("USAGE",
                         "a repair is for one database, but '{}' and '{}' have different targets; "
                         "choose with --mapping",
                         jobs[0].mapping, jobs.back().mapping);
    }
  }
  if (open > kMostRepairedRows) {
    throw config_error("LIMIT_EXCEEDED",
                       "{} are open and a repair takes at most {}; load the tables again instead",
                       count_of(open, "key"), format_count(kMostRepairedRows));
  }
  return jobs;
}

// A table without a key does not stand in the way of others. Alone, it is refused.
void leave_out_keyless(std::vector<StoredResult>& results, std::vector<Notice>& notices) {
  const auto is_keyless = [](const StoredResult& result) { return result.table.key.empty(); };
  if (std::ranges::all_of(results, is_keyless)) {
    return;
  }
  for (const StoredResult& result : results) {
    if (is_keyless(result)) {
      notices.push_back({"NOT_REPAIRED", result.table.mapping + ": left out as it has no key"});
    }
  }
  std::erase_if(results, is_keyless);
}

void add_notices(const std::string& mapping, const TableRepair& table, bool allow_delete,
                 std::vector<Notice>& notices) {
  const auto add = [&](bool applies, const char* code, const std::string& message) {
    if (applies) {
      notices.push_back({code, mapping + ": " + message});
    }
  };
  add(table.target.is_replica, "TARGET_IS_REPLICA",
      "the target is a replica, where a write can collide with replication; pause it first");
  add(table.converged > 0, "ALREADY_RESOLVED",
      "left out as they agree by now: " + count_of(table.converged, "row"));
  add(table.unsure > 0, "NOT_REPAIRED",
      "left out as they lie outside a filter, are unsettled, differ in a new way or only in "
      "computed columns: " +
          count_of(table.unsure, "row"));
  add(table.unwritable > 0, "NOT_REPAIRED",
      "left out as the source has bytes that the target's text cannot hold: " +
          count_of(table.unwritable, "row"));
  add(!allow_delete && !table.deletes.empty(), "DELETES_WITHHELD",
      "without --allow-delete the target keeps what only it has: " +
          count_of(table.deletes.size(), "row"));
}

}  // namespace

Repair prepare_repair(Project& project, const RepairRequest& request, const RunSettings& settings,
                      Progress& progress) {
  StoredRun run = read_selection(project, request.selection);
  Repair repair{.run = run.record.id};
  for (const StoredResult& result : run.results) {
    if (result.table.error) {
      repair.notices.push_back(
          {"NOT_COMPARED", result.table.mapping + ": the run did not compare it"});
    }
  }
  std::erase_if(run.results,
                [](const StoredResult& result) { return result.table.evidence->open == 0; });
  leave_out_keyless(run.results, repair.notices);
  const std::vector<TableJob> jobs = jobs_for(project, run.results);
  std::vector<TableRepair> tables(jobs.size());
  Runner runner(settings, progress);
  for (size_t i = 0; i < jobs.size(); ++i) {
    runner.work_on(jobs[i], [&](const Connections& connections, const CompareOptions& options,
                                const Workspace& workspace) {
      Snapshots snapshots(connections, options, workspace);
      tables[i] = plan_repair(
          snapshots, stored_differences(project.store(), run.results[i].id, {.is_open = true}));
      snapshots.finish();
    });
    add_notices(jobs[i].mapping, tables[i], request.allow_delete, repair.notices);
    if (!request.allow_delete) {
      tables[i].deletes.clear();
    }
    repair.location = jobs[i].locations[target_side];
    repair.is_transactional &= tables[i].is_transactional;
    repair.opening = tables[i].target.opening;
    repair.holds_sensitive_values |= tables[i].writes_sensitive;
  }
  repair.statements = order_repairs(std::move(tables));
  return repair;
}

std::string repair_script(const Repair& repair, bool with_sensitive_values) {
  if (repair.holds_sensitive_values && !with_sensitive_values && !repair.statements.empty()) {
    throw config_error("SENSITIVE_VALUES",
                       "the SQL would hold the values of a sensitive field; run it with --apply, "
                       "or print it with --show-sensitive");
  }
  std::string script = fmt::format("-- Repair of run {}: {}.\n", repair.run,
                                   count_of(repair.statements.size(), "statement"));
  for (const Notice& notice : repair.notices) {
    script += fmt::format("-- {} [{}]\n", printable(notice.message), notice.code);
  }
  if (repair.statements.empty()) {
    return script;
  }
  for (const auto* statements : {&repair.opening, &repair.statements}) {
    for (const std::string& statement : *statements) {
      script += statement + ";\n";
    }
  }
  return script + "COMMIT;\n";
}

Notice apply_repair(const Repair& repair, SessionOptions session) {
  if (repair.statements.empty()) {
    return {"REPAIRED", "there was nothing to write"};
  }
  if (!repair.is_transactional) {
    throw config_error("REPAIR_UNSUPPORTED",
                       "a target table has no transactions, so a failure would leave half a "
                       "repair; print the SQL and run it yourself");
  }
  if (repair.holds_sensitive_values) {
    session.trace = {};
  }
  const std::unique_ptr<Writer> writer = open_writer(parse_location(repair.location), session);
  uint64_t changed = 0;
  try {
    for (const std::string& statement : repair.opening) {
      writer->execute(statement);
    }
    for (const std::string& statement : repair.statements) {
      const uint64_t rows = writer->execute(statement);
      if (rows > 1) {
        throw config_error("DUPLICATE_KEYS", "a statement for one key met {}",
                           count_of(rows, "row"));
      }
      changed += rows;
    }
    writer->execute("COMMIT");
  } catch (const Error& error) {
    // A server quotes the row that it refuses.
    const bool hide = repair.holds_sensitive_values && error.code() == "SQL_ERROR";
    throw(hide ? config_error(error.code(),
                              "the target refused a row that has a sensitive field; see its log")
               : error)
        .within(error.error_class() == ErrorClass::config
                    ? "the repair was rolled back"
                    : "the repair was cut off, and wrote all or nothing");
  }
  return {"REPAIRED", fmt::format("{} changed {}", count_of(repair.statements.size(), "statement"),
                                  count_of(changed, "row"))};
}

}  // namespace lockstep
