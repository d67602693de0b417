#pragma once

#include <string>
#include <vector>

#include "app/diff.h"

namespace lockstep::inline app {

// The pairs of tables that a request means. The target's name is empty for a table without a
// partner, and `notices` gets what is to be said of the tables that are left out.
std::vector<Both<std::string>> choose_tables(const DiffRequest& request,
                                             const Both<const TableDirectory*>& directories,
                                             std::vector<Notice>& notices);

// The same for whole databases, where there may be no pair at all.
std::vector<Both<std::string>> choose_all_tables(const Both<const TableDirectory*>& directories,
                                                 const std::vector<std::string>& excluded_globs,
                                                 std::vector<Notice>& notices);

}  // namespace lockstep::inline app
