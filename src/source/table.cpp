#include "source/table.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace lockstep::inline source {

bool is_own_table(const std::string& name) {
  constexpr std::string_view kPrefix = "lockstep_";
  constexpr std::array kOwn{
      "store",  "runs",  "results",       "mismatches", "mismatch_columns", "baselines", "mappings",
      "tokens", "audit", "announcements", "migrations", "migrations_lock",  "verify_*"};
  return name.starts_with(kPrefix) && std::ranges::any_of(kOwn, [&](const char* own) {
           return matches_glob(own, name.substr(kPrefix.size()));
         });
}

}  // namespace lockstep::inline source
