#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/lint/finding.h"
#include "schema/migrate/history.h"

namespace lockstep::schema::migrate {

// What one migrate command found or did on one database. It is filled as the work goes, so it
// keeps what came before an error.
struct Outcome {
  std::string database;
  Verdict verdict = Verdict::match;
  std::optional<Error> error;
  std::string summary;

  std::optional<Plan> plan;          // Of make and check.
  std::optional<lint::Report> lint;  // Of lint, check and a dry run.
  std::vector<std::string> written;  // The paths that make wrote.
  std::vector<std::string> ran;      // The files that up or down got through, or would run.
  std::string sql;                   // Of a dry run.
  std::vector<Standing> standings;   // Of status.
};

}  // namespace lockstep::schema::migrate
