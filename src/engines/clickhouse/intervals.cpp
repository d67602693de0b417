#include "engines/clickhouse/intervals.h"

#include <fmt/format.h>

#include "base/text.h"

namespace lockstep::clickhouse {

std::string interval_text(int64_t count, std::string_view type) {
  type.remove_prefix(std::string_view("Interval").size());
  return fmt::format("{} {}{}", count, to_lower(type), count == 1 ? "" : "s");
}

}  // namespace lockstep::clickhouse
