#include "cli/commands/demo_command.h"

#include "app/demo.h"
#include "app/diff.h"
#include "app/schema_diff.h"
#include "report/rows_text.h"
#include "report/schema_report.h"

namespace lockstep::cli {
namespace {

Verdict run(const std::stop_token& stop) {
  const DemoDatabases databases;
  Progress progress;
  const RunResult rows =
      diff({.locations = databases.paths()}, {.session = {.stop = stop}}, progress);
  if (const std::optional<Error> error = rows.error()) {
    throw Error(*error);
  }
  Output output;
  output.write("Two SQLite databases: a shop, and its copy after a careless migration.\n\n");
  output.write(output.paint(Colour::dim, "$ lockstep diff shop.db migrated.db") + '\n');
  write_rows_text(rows, output);
  output.write('\n' + output.paint(Colour::dim, "$ lockstep schema diff migrated.db shop.db") +
               '\n');
  write_plan_text(diff_schemas({.from = databases.paths()[target_side],
                                .to = databases.paths()[source_side],
                                .states = {.session = {.stop = stop}}}),
                  output);
  output.flush();
  return Verdict::match;
}

}  // namespace

Command demo_command() {
  return {.name = "demo", .summary = "Compare two sample databases; needs no server", .run = run};
}

}  // namespace lockstep::cli
