#pragma once

#include "base/output.h"
#include "schema/diff/comparison.h"

namespace lockstep::inline report {

void write_plan_text(const schema::Plan& plan, Output& output);
void write_plan_markdown(const schema::Plan& plan, Output& output);
void write_plan_json(const schema::Plan& plan, Output& output);

// Only the script goes to `output`; what SQL cannot say goes to standard error.
void write_plan_sql(const schema::Plan& plan, Output& output);

}  // namespace lockstep::inline report
