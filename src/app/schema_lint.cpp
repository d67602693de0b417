#include "app/schema_lint.h"

#include <algorithm>
#include "schema/lint/linter.h"

namespace lockstep::inline app {

schema::lint::Report lint_files(const SchemaLintRequest& request) {
  std::vector<schema::SqlFile> files;
  for (const std::string& path : request.files) {
    std::ranges::move(schema::read_sql_files(path).files, std::back_inserter(files));
  }
  schema::Snapshot base;
  schema::StateReader reader(request.states);
  schema::Scratch& scratch = reader.install(request.base, base);
  const std::unique_ptr<schema::lint::Witness> witness = scratch.watch();
  schema::lint::Report report;
  for (const schema::SqlFile& file : files) {
    schema::lint::lint(
        schema::migrate::parse_upgrade(file, schema::engine_named(base.engine).migrations()),
        *witness, report);
  }
  report.notices = reader.notices();
  return report;
}

}  // namespace lockstep::inline app
