#include "app/diff.h"

#include <algorithm>

#include "app/project.h"
#include "app/table_choice.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "rows/compare.h"

namespace lockstep::inline app {
namespace {

TableResult without_partner(const TableJob& job) {
  return {.names = job.tables,
          .verdict = Verdict::mismatch,
          .key_identity = job.options.key_identity,
          .notices = {{"TABLE_MISSING_IN_TARGET",
                       fmt::format("the target has no table '{}'; pair it with --table "
                                   "SOURCE=TARGET, or leave it out with --exclude-table",
                                   job.tables[source_side])}}};
}

// Each of several tables may lack a column that an option names, but if all do it is a slip.
void note_unused_fields(const CompareOptions& options, RunResult& result) {
  for (const auto& field : options.fields) {
    size_t tables_without = 0;
    std::vector<std::string> compared;
    for (const TableResult& table : result.tables) {
      const bool is_without = table.has_notice("TABLE_MISSING_IN_TARGET") ||
                              std::ranges::count(table.unused_fields, field.first) > 0;
      tables_without += is_without ? 1 : 0;
      compared.insert(compared.end(), table.compared_scope.columns.begin(),
                      table.compared_scope.columns.end());
    }
    if (tables_without == result.tables.size()) {
      const std::string& renamed = field.second.target;
      result.notices.push_back(
          {"OPTION_UNUSED",
           fmt::format("no compared table has a column '{}'{}", field.first,
                       renamed.empty() ? suggest(field.first, compared)
                                       : fmt::format(" with '{}' in its target", renamed))});
    }
  }
}

// A table that only a later shard has must not go unmentioned.
void add_tables_of_shards(const DiffRequest& request, const TableDirectory& target, Runner& runner,
                          std::vector<Both<std::string>>& pairs) {
  for (const std::string& shard : request.shards) {
    const TableDirectory& own = runner.directory(shard, request.schemas[source_side], source_side);
    std::vector<Notice> said_of_the_first;
    for (Both<std::string>& pair :
         choose_all_tables({&own, &target}, request.excluded_tables, said_of_the_first)) {
      if (!own.catalog().is_one_file && std::ranges::count(pairs, pair) == 0) {
        pairs.push_back(std::move(pair));
      }
    }
  }
}

}  // namespace

RunResult diff(const DiffRequest& request, const RunSettings& settings, Progress& progress) {
  const Stopwatch watch;
  validate(request.options);
  Runner runner(settings, progress);
  const auto directories = runner.directories(request.locations, request.schemas);

  RunResult result;
  std::vector<Both<std::string>> pairs = choose_tables(request, directories, result.notices);
  if (request.tables.empty() && request.options.relations[source_side].query.empty() &&
      !directories[target_side]->catalog().is_one_file) {
    add_tables_of_shards(request, *directories[target_side], runner, pairs);
  }
  std::vector<TableJob> jobs;
  for (const Both<std::string>& tables : pairs) {
    TableJob& job = jobs.emplace_back(TableJob{.locations = request.locations,
                                               .schemas = request.schemas,
                                               .tables = tables,
                                               .options = request.options,
                                               .shards = request.shards});
    job.options.fields_are_optional = pairs.size() > 1;
  }
  result.tables.resize(jobs.size());
  runner.for_each_job(jobs, [&](size_t index) {
    const TableJob& job = jobs[index];
    TableResult& table = result.tables[index] =
        request.tables.empty() && names_of(job)[target_side].empty()
            ? without_partner(job)
            : runner.result_of(job, compare_tables);
    request.gate.judge(table);
    record_configuration({.connections = {"source", "target"},
                          .schemas = job.schemas,
                          .tables = job.tables,
                          .options = job.options,
                          .fail_on = request.gate.codes()},
                         job, table);
  });
  note_unused_fields(request.options, result);
  runner.note_retries(result);
  request.gate.judge(result);
  result.elapsed = watch.elapsed();
  return result;
}

}  // namespace lockstep::inline app
