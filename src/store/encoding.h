#pragma once

#include <string>
#include <vector>

#include "rows/result.h"

namespace lockstep::inline store {

// The JSON that the store keeps in its text columns. Members may be added, but none changed. The
// readers throw DAMAGED_DATA.

// All of a result that has no column of its own.
std::string encode_summary(const TableResult& table);
void decode_summary(const std::string& json, TableResult& table);

// The run's own notices, and the codes that it failed on.
std::string encode_summary(const RunResult& run);
void decode_summary(const std::string& json, RunResult& run);

std::string encode_fields(const std::vector<FieldDifference>& fields);
std::vector<FieldDifference> decode_fields(const std::string& json);

}  // namespace lockstep::inline store
