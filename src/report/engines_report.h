#pragma once

#include "base/output.h"
#include "sql/conformance/suite.h"

namespace lockstep::inline report {

// The verification matrix. The Markdown is the table of docs/engines.md.
void write_matrix_text(Output& output);
void write_matrix_markdown(Output& output);
void write_matrix_json(Output& output);

void write_suite_text(const conformance::SuiteResult& result, Output& output);
void write_suite_json(const conformance::SuiteResult& result, Output& output);

}  // namespace lockstep::inline report
