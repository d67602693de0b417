#include "sql/repair_target.h"

#include <fmt/format.h>

#include "base/text.h"

namespace lockstep::inline sql {

std::string no_child_exists(std::string_view children, const std::vector<std::string>& matches) {
  return fmt::format("NOT EXISTS (SELECT 1 FROM {} {} WHERE {})", children, kChildAlias,
                     join(matches, " AND "));
}

}  // namespace lockstep::inline sql
