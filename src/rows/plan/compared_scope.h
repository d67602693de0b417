#pragma once

#include <string>
#include <vector>

#include "rows/side.h"

namespace lockstep::inline rows {

struct Plan;

// What a comparison really read. The same mapping can come to mean something else, through the
// environment or a changed table, and then nothing may be built on the earlier result.
struct ComparedScope {
  Both<std::string> addresses;
  std::vector<std::string> columns;  // Those compared, by the source's names.
  std::string types;                 // A hash of their types on both sides.

  bool operator==(const ComparedScope&) const = default;
};

ComparedScope compared_scope_of(const Plan& plan);

// Throws unless the plan reads the same tables, and still compares every column.
void confirm_scope(const Plan& plan, const ComparedScope& earlier);

}  // namespace lockstep::inline rows
