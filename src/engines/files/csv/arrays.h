#pragma once

#include <string>
#include <string_view>

// Arrays as engines export them, rewritten into a form that the comparison reads.
namespace lockstep::csv {

// PostgreSQL's {"$1,234.50",-$2.00}, with plain numbers.
std::string respell_amounts(std::string_view text);

// PostgreSQL's {(1,1),(0,0);(2,2),(0,0)}, with commas between its elements like any other array.
std::string respell_boxes(std::string_view text);

// ClickHouse's ['a',NULL] or {'a':nan} as JSON. What is JSON already stays as it is.
std::string respell_clickhouse_container(std::string_view text);

}  // namespace lockstep::csv
