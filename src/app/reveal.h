#pragma once

#include <string>

#include "app/project.h"
#include "rows/recheck/row_view.h"

namespace lockstep::inline app {

// One row's live values, under the rules of a run. `key_json` is the key as reports write it. Of
// several mappings with those key columns it takes the one in which the key mismatched.
RowView reveal_row(Project& project, const RunSelection& selection, const std::string& key_json,
                   const RunSettings& settings);

}  // namespace lockstep::inline app
