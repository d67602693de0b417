#include "base/version.h"

namespace lockstep::inline base {

std::string_view program_version() { return LOCKSTEP_VERSION; }

std::vector<std::string_view> features_left_out() {
  std::vector<std::string_view> features;
  if (LOCKSTEP_HAS_PG_QUERY == 0) {
    features.emplace_back("schema diff --offline for PostgreSQL (libpg_query)");
  }
  if (LOCKSTEP_HAS_ARROW == 0) {
    features.emplace_back("Parquet, Arrow files and S3 (Apache Arrow)");
  }
  return features;
}

}  // namespace lockstep::inline base
