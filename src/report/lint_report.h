#pragma once

#include "base/json_writer.h"
#include "base/output.h"
#include "schema/lint/finding.h"

namespace lockstep::inline report {

// `prefix` starts each line, so that the findings can stand in a script as comments.
void write_lint_text(const schema::lint::Report& report, Output& output,
                     std::string_view prefix = "");
void write_lint_markdown(const schema::lint::Report& report, Output& output);
void write_lint_json(const schema::lint::Report& report, Output& output);

// Its members, in an object that is open.
void write_lint_members(const schema::lint::Report& report, JsonWriter& json);

}  // namespace lockstep::inline report
