#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// An interval is stored as a count, and only its type names the unit.
namespace lockstep::clickhouse {

inline bool is_interval(std::string_view type) { return type.starts_with("Interval"); }

// "1 day" or "90 seconds".
std::string interval_text(int64_t count, std::string_view type);

}  // namespace lockstep::clickhouse
